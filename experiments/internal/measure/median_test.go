package measure

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/sim/tally"
)

func cauchy(r *rand.Rand) float64 { return r.NormFloat64() / r.NormFloat64() }

func TestMedianOfAFewValues(t *testing.T) {
	if even, odd := Median([]float64{80, 10, 40, 20}), Median([]float64{3, -1, 1e300}); even.Value != 30 ||
		odd.Value != 3 {
		t.Errorf("the medians are %v and %v", even, odd)
	}
	if one := Median([]float64{2}); one.Value != 2 || !math.IsNaN(one.MCSE) || !math.IsNaN(Median(nil).Value) {
		t.Errorf("one value gives %v", one)
	}
}

func TestTheErrorOfAMedianIsItsSpread(t *testing.T) {
	const runs, n = 1000, 1000
	// The median of n draws has the SD 1/(2 f √n), with f the density there.
	for name, c := range map[string]struct {
		draw    func(*rand.Rand) float64
		density float64
	}{"Cauchy": {cauchy, 1 / math.Pi}, "exponential": {(*rand.Rand).ExpFloat64, 0.5}} {
		random, values, errors := rand.New(rand.NewPCG(1, 1)), make([]float64, n), make([]float64, runs)
		for run := range errors {
			for i := range values {
				values[i] = c.draw(random)
			}
			errors[run] = Median(values).MCSE
		}
		mean, sd := stat.MeanStdDev(errors, nil)
		if want := 1 / (2 * c.density * math.Sqrt(n)); math.Abs(mean-want) > 5*sd/math.Sqrt(runs) {
			t.Errorf("%s: the error is %g on average, want %g", name, mean, want)
		}
	}
}

func TestDominatedTellsLawsWithoutAVariance(t *testing.T) {
	const runs = 200
	flagged := func(n int, draw func(*rand.Rand) float64) (count int) {
		random := rand.New(rand.NewPCG(2, uint64(n)))
		for range runs {
			var m tally.Moments
			for range n {
				m.Add(draw(random))
			}
			if Dominated(m) {
				count++
			}
		}
		return count
	}
	for _, n := range []int{5, 10, 30, 100, 1000, 10_000} {
		if normal, skewed := flagged(n, (*rand.Rand).NormFloat64), flagged(n,
			(*rand.Rand).ExpFloat64); normal > runs/100 || skewed > runs/20 {
			t.Errorf("at %d trials, %d normal and %d exponential runs of %d seem dominated", n, normal, skewed, runs)
		}
		if wild := flagged(n, cauchy); n >= 1000 && wild < runs {
			t.Errorf("at %d trials, only %d of %d Cauchy runs seem dominated", n, wild, runs)
		}
	}
}
