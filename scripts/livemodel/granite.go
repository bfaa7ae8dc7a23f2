package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const embedding = "model.embed_tokens.weight"

// A tensor is an entry in the header of a safetensors file.
type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// graniteAsLlama writes a Granite model as the Llama model that computes the same, since Ollama
// imports only the latter. They differ by four multipliers, which go into the weights.
func graniteAsLlama(source, target string, config map[string]any) error {
	number := func(key string) float64 { n, _ := config[key].(float64); return n }
	factors := map[string]float64{
		embedding:           number("embedding_multiplier"),
		"q_proj.weight":     number("attention_multiplier") * math.Sqrt(number("hidden_size")/number("num_attention_heads")),
		"o_proj.weight":     number("residual_multiplier"),
		"down_proj.weight":  number("residual_multiplier"),
		"model.norm.weight": 1 / number("logits_scaling"),
	}
	config["architectures"], config["model_type"], config["tie_word_embeddings"] = []string{"LlamaForCausalLM"}, "llama", false

	files, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(source, file.Name()))
		switch {
		case err != nil:
		case file.Name() == "config.json":
			data, err = json.Marshal(config)
		case strings.HasSuffix(file.Name(), ".safetensors"):
			data, err = rescale(data, factors)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
		if err := os.WriteFile(filepath.Join(target, file.Name()), data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// rescale multiplies the tensors whose names end as a key of factors does. The output layer shares
// the embedding's weights, so it gets a copy from before they change.
func rescale(file []byte, factors map[string]float64) ([]byte, error) {
	end := 8 + binary.LittleEndian.Uint64(file)
	var tensors map[string]tensor
	if err := json.Unmarshal(file[8:end], &tensors); err != nil {
		return nil, err
	}
	delete(tensors, "__metadata__")
	data := file[end:]
	if t, ok := tensors[embedding]; ok {
		size := len(data)
		data = append(data, data[t.Offsets[0]:t.Offsets[1]]...)
		tensors["lm_head.weight"] = tensor{t.Type, t.Shape, [2]int{size, len(data)}}
	}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t := tensors[name]
		if t.Type != "BF16" {
			return nil, fmt.Errorf("%s is %s, not BF16", name, t.Type)
		}
		for suffix, factor := range factors {
			if strings.HasSuffix(name, suffix) {
				multiply(data[t.Offsets[0]:t.Offsets[1]], float32(factor))
			}
		}
	}
	header, err := json.Marshal(tensors)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data), err
}

// multiply scales bfloat16 numbers, which are the upper halves of float32 ones.
func multiply(data []byte, factor float32) {
	for number := range slices.Chunk(data, 2) {
		product := factor * math.Float32frombits(uint32(binary.LittleEndian.Uint16(number))<<16)
		binary.LittleEndian.PutUint16(number, uint16((math.Float32bits(product)+1<<15)>>16))
	}
}
