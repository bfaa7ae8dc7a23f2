package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pawl/internal/service/servertest"
	"pawl/internal/testenv"
)

// A live is a real model that Ollama serves.
type live struct{ host, name string }

// liveModel serves the model that make test-live names until the test ends. It is fetched the first
// time: from Hugging Face if its name has a slash, and otherwise from Ollama's library.
func liveModel(t *testing.T) live {
	t.Helper()
	source := os.Getenv("PAWL_LIVE_MODEL")
	if source == "" {
		t.Skip("this needs a real model: make test-live")
	}
	model, folder := live{os.Getenv("PAWL_LIVE_HOST"), strings.ToLower(path.Base(source))}, filepath.Join(testenv.Root(), "bin", "models")
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Env = append(os.Environ(), "OLLAMA_HOST="+model.host, "OLLAMA_MODELS="+folder, "OLLAMA_NO_CLOUD=1")
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it ends its own children
		return cmd
	}
	if model.host == "" {
		model.host = fmt.Sprint("127.0.0.1:", servertest.Port(t))
		newProject(t).launch(command("ollama", "serve")).serves("http://" + model.host)
	}
	if command("ollama", "show", model.name).Run() != nil {
		fetch := command("ollama", "pull", source)
		if strings.Contains(source, "/") {
			fetch = command("go", "run", "pawl/scripts/livemodel", source, model.name, folder)
		}
		if output, err := fetch.CombinedOutput(); err != nil {
			t.Fatalf("fetch %s: %v\n%s", source, err, output)
		}
	}
	return model
}

// project chooses the model as the README does, with no setting beside its name.
func (m live) project(t *testing.T) *project {
	p := newProject(t)
	p.env = append(p.env, "PAWL_MODEL=ollama/"+m.name, "OLLAMA_HOST="+m.host)
	return p
}

// llama serves a GGUF file or a Hugging Face repository, and returns the URL once the model is loaded.
func (p *project) llama(program, model string, args ...string) string {
	p.t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		p.t.Fatalf("install llama.cpp, or set LLAMA_SERVER: %v", err)
	}
	address, source := fmt.Sprint("127.0.0.1:", servertest.Port(p.t)), "--hf-repo"
	host, port, _ := net.SplitHostPort(address)
	if strings.HasSuffix(model, ".gguf") {
		source = "--model"
	}
	p.launch(exec.CommandContext(p.t.Context(), program, append([]string{source, model, "--host", host, "--port", port}, args...)...)).serves("http://" + address + "/health")
	return "http://" + address
}

// serves returns once a URL answers 200. Neither server has another signal for that.
func (p *process) serves(url string) {
	p.t.Helper()
	for {
		if response, err := http.Get(url); err == nil {
			if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
				return
			}
		}
		select {
		case <-p.ended:
			p.t.Fatalf("the server ended: %s", p)
		case <-time.After(time.Second):
		}
	}
}
