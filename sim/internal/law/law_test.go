package law

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func numbers(t *testing.T, text string) (values []float64) {
	for word := range strings.FieldsSeq(text) {
		v, err := strconv.ParseFloat(word, 64)
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, v)
	}
	return values
}

// misfits returns the laws whose draws disagree with testdata/distributions.csv,
// which holds R's distribution functions from far in one tail to far in the other.
func misfits(t *testing.T, drawOf func(name string) func([]float64, rand.Source) float64) (wrong, tried []string) {
	file, err := os.Open("testdata/distributions.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	const draws, alpha = 500_000, 1e-6
	sample, sampled := make([]float64, draws), ""
	for _, r := range records[1:] {
		draw, name := drawOf(r[0]), r[0]+" "+r[1]
		if draw == nil {
			continue
		}
		if name != sampled {
			args, src := numbers(t, r[1]), rand.NewPCG(1, 2)
			for i := range sample {
				sample[i] = draw(args, src)
			}
			sampled, tried = name, append(tried, r[0])
		}
		below, at, p := 0.0, numbers(t, r[2])[0], numbers(t, r[3])[0]
		for _, v := range sample {
			if v <= at {
				below++
			}
		}
		tail := min(distuv.Binomial{N: draws, P: p}.CDF(below), distuv.Binomial{N: draws, P: 1 - p}.CDF(draws-below))
		if 2*tail < alpha/float64(len(records)) {
			wrong = append(wrong, name+" at "+r[2])
		}
	}
	return wrong, slices.Compact(tried)
}

func TestDrawsFollowTheDistributionsOfR(t *testing.T) {
	wrong, tried := misfits(t, func(name string) func([]float64, rand.Source) float64 { return Find(name).Draw })
	if len(wrong) > 0 || !slices.Equal(tried, Names()) {
		t.Errorf("%q do not fit, among %q", wrong, tried)
	}
}

// A Poisson law without its zeros is what distuv alone gives at a mean of 10.
func TestTheFitCatchesAMissingTail(t *testing.T) {
	wrong, _ := misfits(t, func(name string) func([]float64, rand.Source) float64 {
		if name != "poisson" {
			return nil
		}
		return func(args []float64, src rand.Source) float64 { return distuv.Poisson{Lambda: args[0], Src: src}.Rand() }
	})
	if !slices.Equal(wrong, []string{"poisson 10 at 0"}) {
		t.Errorf("the misfits are %q", wrong)
	}
}

// The sum of the first 100 draws. Only the last digits may differ between machines.
func TestDrawsAreFrozen(t *testing.T) {
	for _, c := range []struct {
		name, args string
		sum        float64
	}{
		{"normal", "1 2", 116.6405432599227},
		{"lognormal", "0.5 1.5", 539.779394816164},
		{"exponential", "3", 34.01276617188245},
		{"gamma", "2.5 4", 59.63315369073104},
		{"gamma", "0.6 0.5", 120.34009843390272},
		{"gamma", "0.1 1", 5.0761148114455565},
		{"weibull", "1.5 3", 290.0358503168731},
		{"beta", "2 5", 27.61212721161794},
		{"beta", "0.3 0.5", 32.808895239121746},
		{"bernoulli", "0.3", 28},
		{"binomial", "10 0.7", 722},
		{"binomial", "30 0.02", 84},
		{"binomial", "1e+06 0.4", 3.9996024e+07},
		{"poisson", "2.5", 259},
		{"poisson", "10", 1012},
		{"poisson", "500", 50008},
		{"negbinomial", "8 1.5", 882},
		{"uniform", "-1 3", 109.14555101870009},
		{"chisq", "3", 286.4546989265051},
		{"t", "2.5", 10.556886030364758},
		{"laplace", "1 2", 135.19334557487497},
	} {
		sum, src := 0.0, rand.NewPCG(3, 4)
		for range 100 {
			sum += Find(c.name).Draw(numbers(t, c.args), src)
		}
		if math.Abs(sum-c.sum) > 1e-12*math.Abs(c.sum) {
			t.Errorf("%s(%s) sums to %v", c.name, c.args, sum)
		}
	}
}

func TestDrawsEndAtTheEdgesOfTheirDomains(t *testing.T) {
	edges, src := []float64{0, 5e-324, 1e-100, 1e-8, 1, 1e12, 1e100, math.MaxFloat64}, rand.NewPCG(1, 1)
	for _, l := range All {
		for _, a := range edges {
			for _, b := range edges {
				args := []float64{a, b}[:len(l.Arguments)]
				if !l.Accepts(args) {
					continue
				}
				for range 20 {
					if v := l.Draw(args, src); math.IsNaN(v) && min(a, b) >= 1e-8 && max(a, b) <= 1e12 {
						t.Errorf("%s%v drew NaN", l.Name, args)
					}
				}
			}
		}
	}
}
