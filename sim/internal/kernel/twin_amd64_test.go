//go:build !purego

package kernel

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
)

// rowCounts covers every remainder of the unrolled loops, and both sides of the end of a piece.
var rowCounts = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 20, 31, 33, 100, 255, 256, 257, 260, 261, 515}

var columnCounts = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 17, 31}

// An arena hands out slices at random alignments, with sentinels on both sides.
type arena struct {
	random *rand.Rand
	blocks [][]float64
}

const (
	sentinel = -7.25e300
	padding  = 2 * Lanes
)

// take returns size random values.
func (a *arena) take(size int) []float64 {
	shift := a.random.IntN(Lanes)
	block := slices.Repeat([]float64{sentinel}, shift+size+2*padding)[shift:]
	a.blocks = append(a.blocks, block)
	v := block[padding : padding+size : padding+size]
	for i := range v {
		v[i] = a.random.Float64()*2 - 1
	}
	return v
}

func (a *arena) matrix(columns, size int) [][]float64 {
	m := make([][]float64, columns)
	for j := range m {
		m[j] = a.take(size)
	}
	return m
}

func (a *arena) columns(p, trials int) *Columns {
	return &Columns{W: a.matrix(p, trials), RSS: a.take(trials), Var: a.matrix(p, trials)}
}

func (a *arena) keep(values ...float64) { copy(a.take(len(values)), values) }

// twins runs a job on every path that the processor has, and returns an error unless all that it took from the arena
// ends with the same bits and with its sentinels whole.
func twins(job func(a *arena)) error {
	defer func(was instructionSet) { active = was }(active)
	sides := make([]arena, active+1)
	for i := range sides {
		active, sides[i].random = instructionSet(i), rand.New(rand.NewPCG(1, 2))
		job(&sides[i])
		if err := sides[i].matches(sides[portable]); err != nil {
			return fmt.Errorf("%v: %w", active, err)
		}
	}
	return nil
}

func (a arena) matches(twin arena) error {
	for b, want := range twin.blocks {
		for i, got := range a.blocks[b] {
			if (i < padding || i >= len(want)-padding) && got != sentinel {
				return fmt.Errorf("slice %d: stray write at %d", b, i-padding)
			}
			if math.Float64bits(got) != math.Float64bits(want[i]) && !(math.IsNaN(got) && math.IsNaN(want[i])) {
				return fmt.Errorf("slice %d, element %d: %v, but the twin gives %v", b, i-padding, got, want[i])
			}
		}
	}
	return nil
}

func needAVX2(t *testing.T) {
	if active == portable {
		t.Skip("AVX2 is absent or switched off")
	}
}

// widths give each set an even and an odd number of registers.
var widths = []int{Lanes, 2 * Lanes, 3 * Lanes, maxWidth}

func TestTwinsDraw(t *testing.T) {
	needAVX2(t)
	for _, width := range widths {
		for _, n := range append([]int{0, 200_000 / width}, rowCounts...) {
			err := twins(func(a *arena) {
				s := NewStreams(width)
				s.Normals(NewKey(3, n, "normal"), 1<<40, a.take(n*width))
				s.Uniforms(NewKey(3, n, "x"), 16, -3, 1990.5, a.take(n*width))
			})
			if err != nil {
				t.Errorf("n = %d, width %d: %v", n, width, err)
			}
		}
	}
}

func TestTwinsFit(t *testing.T) {
	needAVX2(t)
	for _, n := range rowCounts {
		for _, p := range columnCounts {
			for _, width := range widths {
				if p > n || n*p*width > 1<<16 && width > 3*Lanes {
					continue
				}
				if err := twins(func(a *arena) { fitAll(a, n, p, width) }); err != nil {
					t.Errorf("n = %d, p = %d, width %d: %v", n, p, width, err)
				}
			}
		}
	}
}

func fitAll(a *arena, n, p, width int) {
	Polynomial(a.take(p), 0.3, a.take(n*width+p%Lanes), a.take(n*width+p%Lanes))

	f := Fixed{q: a.matrix(p, n), toUser: a.matrix(p, p), mean: a.take(n), sigma: 0.3}
	f.Fit(a.take(n*width), &Scratch{a.take(p * width)}, a.columns(p, width+2*Lanes), Lanes)

	r := NewRedrawn(n, p, width, -1, 1.25)
	r.values, r.work = [2][]float64(a.matrix(2, n*width)), a.take(p*width)
	x := a.take(n * width)
	for i := range n {
		x[i*width+5] = 0.3 // a singular lane
	}
	r.Fit(x, a.take(n*width), a.columns(p, width+Lanes), Lanes)
}

func TestTwinsSum(t *testing.T) {
	needAVX2(t)
	for _, size := range append([]int{2047, 2048, 2049, 2056, 10_001}, rowCounts...) {
		err := twins(func(a *arena) {
			w, rss, variance := a.take(size), a.take(size), a.take(size)
			a.keep(Central(w, 0.1))
			w[0], w[size/3], w[size/2], rss[size-1] = -0.25, 0.5, math.NaN(), math.NaN()
			a.keep(float64(CountCovered(w, 0.1, 2, rss, nil)), float64(CountCovered(w, 0.1, 2, rss, variance)))
			a.keep(float64(CountBetween(w, -0.25, 0.5)))
		})
		if err != nil {
			t.Errorf("%d values: %v", size, err)
		}
	}
}

func TestTwinsCatchPlantedFaults(t *testing.T) {
	for name, plant := range map[string]func(a *arena, v []float64){
		"last bit":    func(_ *arena, v []float64) { v[3] = math.Nextafter(v[3], 2) },
		"stray write": func(a *arena, v []float64) { a.blocks[0][padding+len(v)] = 0 },
	} {
		for faulty := avx2; faulty <= active; faulty++ {
			err := twins(func(a *arena) {
				if v := a.take(Lanes); active == faulty {
					plant(a, v)
				}
			})
			if err == nil {
				t.Errorf("%s in %v: not caught", name, faulty)
			}
		}
	}
}

func TestAVX2NeedsNoAVX512(t *testing.T) {
	avx512 := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|Z\d+|K[0-7])\b|AVX512`)
	if !avx512.MatchString("VADDPD Y1, Y16, Y2") || avx512.MatchString("VADDPD Y1, Y15, Y2") {
		t.Fatal("the pattern does not tell Y16 from Y15")
	}
	text, err := os.ReadFile("loops_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	narrow := regexp.MustCompile(`(?m)^// Requires: .*\nTEXT ·\w+AVX2\(SB\)(.+\n|\n\w+:\n|\n\t.+\n)+`)
	functions := narrow.FindAll(text, -1)
	if want := bytes.Count(text, []byte("AVX2(SB)")); len(functions) != want || want == 0 {
		t.Fatalf("found %d of %d functions", len(functions), want)
	}
	for _, function := range functions {
		if found := avx512.Find(function); found != nil {
			t.Errorf("%s is used in\n%.120s", found, function)
		}
	}
}

func TestGODEBUGNarrowsThePath(t *testing.T) {
	widest := map[string]instructionSet{"cpu.avx2=off": portable, "cpu.avx512f=off": avx2}
	if most, ok := widest[os.Getenv("GODEBUG")]; ok {
		if active > most {
			t.Fatalf("Path() = %q", Path())
		}
		return
	}
	for setting := range widest {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "GODEBUG="+setting)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", setting, err, out)
		}
	}
}
