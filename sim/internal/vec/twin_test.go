package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A call runs one routine on slices of one length, some of which it writes to, and may return more results.
type call func(v [][]float64) []float64

// slicesTaken covers every size of a group of columns, and two groups.
const slicesTaken = 12

func writes(f func(v [][]float64)) call {
	return func(v [][]float64) []float64 {
		f(v)
		return nil
	}
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// forEachCount joins the results for each number of columns.
func forEachCount(f func(out, x []float64, columns [][]float64)) call {
	return func(v [][]float64) (all []float64) {
		for p := range slicesTaken {
			out := make([]float64, p*p+1)
			f(out, v[0], v[1:1+p])
			all = append(all, out...)
		}
		return all
	}
}

var calls = map[string]call{
	"Fill":        writes(func(v [][]float64) { Fill(v[0], 0.3) }),
	"Add":         writes(func(v [][]float64) { Add(v[0], v[1], v[2]) }),
	"Sub":         writes(func(v [][]float64) { Sub(v[0], v[1], v[0]) }),
	"Mul":         writes(func(v [][]float64) { Mul(v[0], v[0], v[2]) }),
	"Div":         writes(func(v [][]float64) { Div(v[0], v[1], v[2]) }),
	"Sqrt":        writes(func(v [][]float64) { Sqrt(v[0], v[1]) }),
	"Scale":       writes(func(v [][]float64) { Scale(v[0], 0.3, v[1]) }),
	"Affine":      writes(func(v [][]float64) { Affine(v[0], 0.3, v[1], -1.7) }),
	"ScaleAdd":    writes(func(v [][]float64) { ScaleAdd(v[0], 0.3, v[1], v[2]) }),
	"ScaleAdd1":   writes(func(v [][]float64) { ScaleAdd(v[0], 0.3, v[1], v[0]) }),
	"MulAdd":      writes(func(v [][]float64) { MulAdd(v[0], v[1], v[2], v[3]) }),
	"Combine":     writes(func(v [][]float64) { Combine(v[0], []float64{0.3, -1.7, 1e-3}, v[1:]) }),
	"Combine0":    writes(func(v [][]float64) { Combine(v[0], nil, nil) }),
	"AddProducts": writes(func(v [][]float64) { AddProducts(v[0], v[1], v[2], v[3], v[0]) }),
	"SubProducts": writes(func(v [][]float64) { SubProducts(v[0], v[1], v[2], v[3], v[4]) }),
	"Less":        writes(func(v [][]float64) { Less(v[0], v[1], v[2]) }),
	"Exp":         writes(func(v [][]float64) { Exp(v[0], v[1]) }),
	"Log":         writes(func(v [][]float64) { Log(v[0], v[1]) }),
	"Logistic":    writes(func(v [][]float64) { Logistic(v[0], v[1], v[2]) }),
	"Logistic1":   writes(func(v [][]float64) { Logistic(v[0], v[1], v[0]) }),
	"Logistic2":   writes(func(v [][]float64) { Logistic(v[0], v[0], v[1]) }),

	"Sum":  func(v [][]float64) []float64 { return []float64{Sum(v[0])} },
	"Dot":  func(v [][]float64) []float64 { return []float64{Dot(v[0], v[1])} },
	"Dots": forEachCount(Dots),
	"Gram": forEachCount(Gram),
	"Cross": func(v [][]float64) (all []float64) {
		for p := range mostCrossed + 2 {
			out, gram := make([]float64, p+1), make([]float64, p*p+1)
			Cross(out, gram, v[0], v[1], v[2:2+p])
			all = slices.Concat(all, out, gram)
		}
		return all
	},
	"Range": func(v [][]float64) (all []float64) {
		for _, x := range v {
			if x = slices.DeleteFunc(x, math.IsNaN); len(x) > 0 {
				lo, hi := Range(x)
				all = append(all, lo, hi)
			}
		}
		return all
	},
	"Whole": func(v [][]float64) (all []float64) {
		x := v[0]
		for i := range x { // one fraction in each place, and then none
			all = append(all, truth(Whole(x[:i+1])), truth(Finite(x[:i+1])))
			x[i] = float64(i - 3)
		}
		return append(all, truth(Whole(x)))
	},
	"Within": func(v [][]float64) (all []float64) {
		for _, x := range v {
			all = append(all, truth(Finite(x)), truth(Within(x, -3.9, 3.95)), truth(Within(x, 0, math.Inf(1))))
		}
		return all
	},
}

var edgeValues = []float64{
	0, math.Copysign(0, -1), 1, -1, math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, -5e-324, 0x1p-1022, 0x1p-1023,
	math.MaxFloat64, -math.MaxFloat64, math.Sqrt2, math.Sqrt2 / 2, 709.78, 709.79, -745.1, -745.2, -708.5,
}

var kindsOfValue = map[string]func(r *rand.Rand) float64{
	"small":     func(r *rand.Rand) float64 { return 8*r.Float64() - 4 },
	"exponents": func(r *rand.Rand) float64 { return 1600*r.Float64() - 800 },
	"tiny":      func(r *rand.Rand) float64 { return -1e-200 * r.Float64() },
	"any bits":  func(r *rand.Rand) float64 { return math.Float64frombits(r.Uint64() >> r.IntN(16)) },
	"edges":     func(r *rand.Rand) float64 { return edgeValues[r.IntN(len(edgeValues))] },
}

// outcome returns all the memory that a call could reach, with its results. The slices lie at every alignment, with
// values between them that it must leave alone.
func outcome(c call, memory []float64, n int) []float64 {
	memory = slices.Clone(memory)
	var v [][]float64
	for j := range slicesTaken {
		from := 9 + j*(n+9)
		v = append(v, memory[from:from+n:from+n])
	}
	results := c(v)
	return append(memory, results...)
}

// disagreement returns the first way in which a form of the call differs from the portable one.
func disagreement(c call, lengths []int) error {
	widest := active
	defer func() { active = widest }()
	for kind, draw := range kindsOfValue {
		r := rand.New(rand.NewPCG(1, 2))
		for _, n := range lengths {
			memory := make([]float64, 9+slicesTaken*(n+9))
			for i := range memory {
				memory[i] = draw(r)
			}
			active = portable
			want := outcome(c, memory, n)
			for active = avx2; active <= widest; active++ {
				for i, got := range outcome(c, memory, n) {
					if !same(got, want[i]) {
						return fmt.Errorf("form %d, %d values of the kind %q: %v at %d, but the twin gives %v",
							active, n, kind, got, i, want[i])
					}
				}
			}
		}
	}
	return nil
}

func TestAssemblyGivesTheBitsOfItsTwin(t *testing.T) {
	if active == portable {
		t.Skip("AVX2 is absent or switched off")
	}
	lengths := []int{47, 48, 49, 72, 87, 100, 129}
	for n := range 42 {
		lengths = append(lengths, n)
	}
	for name, c := range calls {
		if err := disagreement(c, lengths); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, name := range []string{"Exp", "Log", "Logistic"} {
		if err := disagreement(calls[name], []int{20_000}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	roundsTwice := writes(func(v [][]float64) {
		if active == portable {
			Scale(v[0], 0.3, v[1])
			Add(v[0], v[0], v[2])
		} else {
			ScaleAdd(v[0], 0.3, v[1], v[2])
		}
	})
	if disagreement(roundsTwice, lengths) == nil {
		t.Error("a second rounding went unseen")
	}
}

func TestAShortOperandPanics(t *testing.T) {
	for name := range strings.FieldsSeq("Add Div Scale MulAdd SubProducts Combine Exp Logistic Dot Dots Cross") {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it read past the end")
				}
			}()
			v := slices.Repeat([][]float64{make([]float64, 9)}, slicesTaken)
			v[0] = make([]float64, 10)
			calls[name](v)
		})
	}
}

func BenchmarkRoutines(b *testing.B) {
	var v [][]float64
	for range 4 {
		v = append(v, Make(100))
		Fill(v[len(v)-1], 0.7)
	}
	out := make([]float64, 9)
	for _, name := range []string{"Add", "Div", "Combine", "Exp", "Log", "Logistic"} {
		b.Run(name, func(b *testing.B) {
			c := calls[name]
			for b.Loop() {
				c(v)
			}
		})
	}
	b.Run("Dots", func(b *testing.B) {
		for b.Loop() {
			Dots(out, v[0], v[1:])
		}
	})
	b.Run("Gram", func(b *testing.B) {
		for b.Loop() {
			Gram(out, v[0], v[1:])
		}
	})
}
