package main

import (
	"cmp"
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
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func (t tensor) size() int64 { return t.Offsets[1] - t.Offsets[0] }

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
		from, to := filepath.Join(source, file.Name()), filepath.Join(target, file.Name())
		switch {
		case file.Name() == "config.json":
			data, _ := json.Marshal(config) // it was read from JSON
			err = os.WriteFile(to, data, 0o600)
		case strings.HasSuffix(file.Name(), ".safetensors"):
			err = rescale(from, to, factors)
		default:
			err = os.Link(from, to)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return nil
}

// rescale copies a safetensors file, one tensor at a time, and multiplies those whose names end as a
// key of factors does. The output layer shares the embedding's weights, so it gets an unchanged copy.
func rescale(from, to string, factors map[string]float64) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	var headerSize int64
	var tensors map[string]tensor
	if err := cmp.Or(binary.Read(in, binary.LittleEndian, &headerSize), json.NewDecoder(in).Decode(&tensors)); err != nil {
		return err
	}
	delete(tensors, "__metadata__")
	if t, ok := tensors[embedding]; ok {
		tensors["lm_head.weight"] = t
	}
	names, placed, end := slices.Sorted(maps.Keys(tensors)), map[string]tensor{}, int64(0)
	for _, name := range names {
		t := tensors[name]
		if t.Type != "BF16" {
			return fmt.Errorf("%s is %s, not BF16", name, t.Type)
		}
		placed[name] = tensor{t.Type, t.Shape, [2]int64{end, end + t.size()}}
		end += t.size()
	}

	out, err := os.Create(to)
	if err != nil {
		return err
	}
	defer out.Close()
	header, _ := json.Marshal(placed) // plain data
	if _, err := out.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)); err != nil {
		return err
	}
	for _, name := range names {
		data := make([]byte, tensors[name].size())
		if _, err := in.ReadAt(data, 8+headerSize+tensors[name].Offsets[0]); err != nil {
			return err
		}
		for suffix, factor := range factors {
			if strings.HasSuffix(name, suffix) {
				multiply(data, float32(factor))
			}
		}
		if _, err := out.Write(data); err != nil {
			return err
		}
	}
	return out.Close()
}

// multiply scales bfloat16 numbers, which are the upper halves of float32 ones.
func multiply(data []byte, factor float32) {
	for number := range slices.Chunk(data, 2) {
		product := factor * math.Float32frombits(uint32(binary.LittleEndian.Uint16(number))<<16)
		binary.LittleEndian.PutUint16(number, uint16((math.Float32bits(product)+1<<15)>>16))
	}
}
