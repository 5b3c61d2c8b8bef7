package xlnet

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// referenceRun is one run of the Hugging Face model.
type referenceRun struct {
	Tokens    [][]int              `json:"input_ids"`
	Segments  [][]int              `json:"token_type_ids"`
	Hidden    [][][]float64        `json:"perm_mask"`
	Targets   [][]int              `json:"target_positions"`
	MemsFrom  string               `json:"mems_from"`
	MemsOut   [][][][]float64      `json:"mems_out"` // [layer][slot][example]
	Logits    [][][]float64        `json:"logits"`
	Loss      *float64             `json:"loss"`
	Gradients map[string][]float64 `json:"gradients"`
}

// tensors names the parameters as the Hugging Face model does.
func (w weights) tensors() map[string][]float64 {
	named := map[string][]float64{
		"transformer.mask_emb": w.mask, "transformer.word_embedding.weight": w.embedding.data, "lm_loss.bias": w.outputBias,
	}
	for i, l := range w.layers {
		for name, v := range map[string][]float64{
			"rel_attn.q": l.q.data, "rel_attn.k": l.k.data, "rel_attn.v": l.v.data, "rel_attn.r": l.r.data, "rel_attn.o": l.o.data,
			"rel_attn.r_w_bias": l.contentBias, "rel_attn.r_r_bias": l.positionBias, "rel_attn.r_s_bias": l.segmentBias,
			"rel_attn.seg_embed":         l.segment.data,
			"rel_attn.layer_norm.weight": l.attentionNorm.gain, "rel_attn.layer_norm.bias": l.attentionNorm.bias,
			"ff.layer_norm.weight": l.outputNorm.gain, "ff.layer_norm.bias": l.outputNorm.bias,
			"ff.layer_1.weight": l.expand.data, "ff.layer_1.bias": l.expandBias,
			"ff.layer_2.weight": l.contract.data, "ff.layer_2.bias": l.contractBias,
		} {
			named[fmt.Sprintf("transformer.layer.%d.%s", i, name)] = v
		}
	}
	return named
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

// loadReference reads a saved model, and returns it with its length of memory.
func loadReference(t *testing.T, dir string) (*Network, int) {
	c := decode[struct {
		Vocabulary int `json:"vocab_size"`
		Width      int `json:"d_model"`
		Heads      int `json:"n_head"`
		Inner      int `json:"d_inner"`
		Layers     int `json:"n_layer"`
		Memory     int `json:"mem_len"`
	}](t, read(t, dir, "config.json"))
	n := New(Config{c.Vocabulary, c.Vocabulary, c.Width, c.Heads, c.Inner, c.Layers})

	file := read(t, dir, "model.safetensors")
	start := 8 + binary.LittleEndian.Uint64(file)
	header := decode[map[string]struct {
		Type    string    `json:"dtype"`
		Offsets [2]uint64 `json:"data_offsets"`
	}](t, file[8:start])
	for name, v := range n.w.tensors() {
		h := header[name]
		if h.Type != "F64" || h.Offsets[1]-h.Offsets[0] != uint64(8*len(v)) {
			t.Fatalf("%s is %+v, want %d numbers of type F64", name, h, len(v))
		}
		if _, err := binary.Decode(file[start+h.Offsets[0]:], binary.LittleEndian, v); err != nil {
			t.Fatal(err)
		}
	}
	return n, c.Memory
}

func (r referenceRun) memory(b int) (memory [][]float64) {
	for _, slots := range r.MemsOut {
		var rows []float64
		for _, slot := range slots {
			rows = append(rows, slot[b]...)
		}
		memory = append(memory, rows)
	}
	return memory
}

func (r referenceRun) example(b int) Example {
	e := Example{Tokens: r.Tokens[b], Sees: make([]uint64, len(r.Tokens[b]))}
	if r.Segments != nil {
		e.Segments = r.Segments[b]
	}
	for i := range e.Tokens {
		for j := range e.Tokens {
			if r.Hidden == nil || r.Hidden[b][i][j] == 0 {
				e.Sees[i] |= 1 << j
			}
		}
	}
	if r.Targets != nil {
		for _, i := range r.Targets[b] {
			e.Targets = append(e.Targets, Target{i, e.Sees[i]})
		}
	}
	return e
}

func TestMatchesHuggingFace(t *testing.T) {
	root := os.Getenv("MLESIM_REFERENCE")
	if root == "" {
		t.Skip("MLESIM_REFERENCE does not name the reference data")
	}
	dirs, _ := filepath.Glob(filepath.Join(root, "sequence", "xlnet-*"))
	if len(dirs) == 0 {
		t.Fatalf("no sequence/xlnet-* in %s", root)
	}
	for _, dir := range dirs {
		n, memory := loadReference(t, dir)
		runs := decode[struct{ Runs map[string]referenceRun }](t, read(t, dir, "expected.json")).Runs
		if len(runs) == 0 {
			t.Fatalf("no runs in %s", dir)
		}
		for name, run := range runs {
			t.Run(filepath.Base(dir)+"/"+name, func(t *testing.T) {
				var batch []Example
				for b := range run.Tokens {
					e := run.example(b)
					e.Memory = runs[run.MemsFrom].memory(b)
					batch = append(batch, e)
				}
				compareRun(t, n, batch, run, memory)
			})
		}
	}
}

func compareRun(t *testing.T, n *Network, batch []Example, run referenceRun, memory int) {
	worst := 0.0
	same := func(what string, got, want []float64) {
		gap := largestGap(got, want)
		if worst = max(worst, gap); !(gap <= 1e-10) {
			t.Errorf("%s: off by %g", what, gap)
		}
	}
	n.forward(batch)
	leaks := false
	for b, e := range batch {
		for i, want := range run.Logits[b] {
			got := n.logits.row(b*len(run.Logits[b]) + i)
			if e.Targets == nil || e.Targets[i].Sees != 0 || e.Memory != nil {
				same("logits", got, want)
			} else if leaks = true; largestGap(got, want) < 1e-3 {
				t.Error("a query that sees nothing repeats the reference's leak")
			}
		}
		if run.MemsOut != nil {
			same("memory", slices.Concat(n.Remember(b, 0, len(e.Tokens), memory)...), slices.Concat(run.memory(b)...))
		}
	}
	if run.Loss != nil && !leaks {
		same("loss", []float64{n.backpropagate(batch)}, []float64{*run.Loss})
	}
	if run.Gradients != nil {
		for name, got := range n.gradient.tensors() {
			want, stored := run.Gradients[name]
			if !stored {
				want = make([]float64, len(got)) // the loss does not depend on it
			}
			same("gradient of "+name, got, want)
		}
	}
	t.Logf("largest difference %.1e", worst)
}

func largestGap(a, b []float64) (gap float64) {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	for i := range a {
		gap = max(gap, math.Abs(a[i]-b[i]))
	}
	return gap
}
