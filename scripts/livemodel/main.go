// Livemodel imports a model from Hugging Face into the Ollama at OLLAMA_HOST, for make test-live.
//
//	go run ./scripts/livemodel REPOSITORY NAME FOLDER
//
// It takes Llama-style and Granite 3 weights, and keeps its downloads in FOLDER.
package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
)

//go:embed granite.tmpl
var graniteTemplate string

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: livemodel REPOSITORY NAME FOLDER")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(repository, name, folder string) error {
	source := filepath.Join(folder, path.Base(repository))
	if err := download(repository, source); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(folder, "import")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	var config map[string]any
	if err := readJSON(filepath.Join(source, "config.json"), &config); err != nil {
		return err
	}
	modelfile := "FROM " + source + "\n" // Ollama knows the chat templates of Llama-style models
	if config["model_type"] == "granite" {
		if err := graniteAsLlama(source, scratch, config); err != nil {
			return err
		}
		modelfile = "FROM " + scratch + "\nTEMPLATE \"\"\"" + graniteTemplate + "\"\"\"\n"
	}
	if err := os.WriteFile(filepath.Join(scratch, "Modelfile"), []byte(modelfile), 0o600); err != nil {
		return err
	}
	create := exec.Command("ollama", "create", name, "--quantize", "q4_K_M", "--file", filepath.Join(scratch, "Modelfile"))
	if output, err := create.CombinedOutput(); err != nil {
		return fmt.Errorf("ollama create: %w\n%s", err, output)
	}
	return nil
}

// download fetches the weights, the tokenizer and the settings that the folder lacks.
func download(repository, folder string) error {
	hub := cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co")
	index := filepath.Join(folder, ".index")
	var listed struct{ Siblings []struct{ Rfilename string } }
	if err := cmp.Or(os.MkdirAll(folder, 0o755), fetch(hub+"/api/models/"+repository, index), readJSON(index, &listed)); err != nil {
		return err
	}
	for _, file := range listed.Siblings {
		name := file.Rfilename
		if filepath.Base(name) == name && slices.Contains([]string{".json", ".safetensors", ".txt"}, path.Ext(name)) {
			if err := fetch(hub+"/"+repository+"/resolve/main/"+name, filepath.Join(folder, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func fetch(url, target string) error {
	if _, err := os.Stat(target); err == nil {
		return nil
	}
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("get %s: %s", url, response.Status)
	}
	partial, err := os.Create(target + ".part")
	if err != nil {
		return err
	}
	_, err = io.Copy(partial, response.Body)
	if err := errors.Join(err, partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), target)
}

func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
