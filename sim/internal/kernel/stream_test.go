package kernel

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func normalsOf(seed uint64, n int, first int64) []float64 {
	z := make([]float64, n*Lanes)
	Normals(NewKey(seed, n, "normal"), first, z)
	return z
}

func uniformsOf(seed uint64, n int, first int64, lo, hi float64) []float64 {
	x := make([]float64, n*Lanes)
	Uniforms(NewKey(seed, n, "x"), first, lo, hi, x)
	return x
}

func digest(v []float64) string {
	h := sha256.New()
	_ = binary.Write(h, binary.LittleEndian, v) // a hash never fails to write
	return fmt.Sprintf("%x", h.Sum(nil))
}

// These draws are a promise, on every architecture: if this test fails, mend the code. The expected values come from a
// separate program on NumPy's SFC64 and the C library's exp. The long run holds 31 draws from the tail.
func TestStreamsAreFrozen(t *testing.T) {
	hi, lo := NewKey(1, 20, "t:5").Seed(137)
	for _, c := range []struct{ got, want string }{
		{fmt.Sprint(lane(normalsOf(1, 20, 0), 0)[:3]), "[-0.41510339342974945 0.748661377158813 0.3724996880318596]"},
		{fmt.Sprint(lane(normalsOf(1, 20, 1e12-Lanes), 7)[:3]), "[-0.09643183520408434 -1.18653833831522 0.8828688952568633]"},
		{fmt.Sprint(lane(uniformsOf(1, 20, 0, -1, 3), 5)[:3]), "[-0.5991156311483712 0.8287856076293778 0.8188301627506318]"},
		{fmt.Sprintf("%x %x", hi, lo), "be806b305012385c 9857bb2fff9634c9"},
		{digest(normalsOf(7, 50_000, 8)), "c073972d75041d3b3cae148354c872ef7d298cd92801ead3fd37f3bdaf26c22c"},
		{digest(uniformsOf(7, 1000, 8, 1990, 2025)), "ced6106ff05946704fac977f9904e380742c0295ac1a60b966d9cbe5bfbbc6f8"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

// A stream that is shared or shifted repeats values, which 52 random bits would do here once in 10⁵ attempts.
func TestNeighboursShareNoValue(t *testing.T) {
	var all []float64
	for seed := range uint64(8) {
		for n := 16; n < 24; n++ {
			for _, stream := range []string{"normal", "x", "t:5"} {
				for _, first := range []int64{0, 8, 16, 24, 1 << 32, 1<<32 + 8} {
					x := make([]float64, n*Lanes)
					Uniforms(NewKey(seed, n, stream), first, 0, 1, x)
					all = append(all, x...)
				}
			}
		}
	}
	slices.Sort(all)
	if count := len(all); len(slices.Compact(all)) != count {
		t.Error("two streams share a value")
	}
}

func TestUniformsFillTheirRangeEvenly(t *testing.T) {
	const bins, lo, hi = 1000, -3.0, 7.0
	evenness := func(x []float64) float64 {
		counts := make([]float64, bins)
		for _, v := range x {
			counts[int((v-lo)/(hi-lo)*bins)]++
		}
		return chiSquared(counts, slices.Repeat([]float64{float64(len(x)) / bins}, bins))
	}
	x := uniformsOf(1, 125_000, 0, lo, hi)
	if p := evenness(x); p < falseAlarm || slices.Min(x) < lo || slices.Max(x) > hi {
		t.Errorf("p = %g on [%v, %v]", p, slices.Min(x), slices.Max(x))
	}
	if evenness(uniformsOf(1, 125_000, 0, lo, hi-0.01)) >= falseAlarm {
		t.Error("a range that is 0.1% short passed")
	}
}

// falseAlarm is the chance that a right generator fails one statistical check.
const falseAlarm = 1e-5

// chiSquared returns the p-value of Pearson's test. A fit that is too good fails too.
func chiSquared(counts, expected []float64) float64 {
	sum := 0.0
	for i, e := range expected {
		sum += (counts[i] - e) * (counts[i] - e) / e
	}
	law := distuv.ChiSquared{K: float64(len(counts) - 1)}
	return 2 * min(law.CDF(sum), law.Survival(sum))
}

// worstScore returns the Bonferroni p-value of a set of standard normal scores.
func worstScore(scores ...float64) float64 {
	worst := max(slices.Max(scores), -slices.Min(scores))
	return 2 * beyond(worst) * float64(len(scores))
}

// beyond is the chance that a standard normal exceeds x.
func beyond(x float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }

// A million seeds from a hash would hold over 200 repeats.
func TestSmallSeedsNeverRepeat(t *testing.T) {
	key, seen := NewKey(1, 0, "program"), map[int32]bool{}
	for trial := range int64(1 << 20) {
		seed := key.SmallSeed(trial)
		if seed < 0 || seen[seed] {
			t.Fatalf("trial %d has the seed %d", trial, seed)
		}
		seen[seed] = true
	}
}
