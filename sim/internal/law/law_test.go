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

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/internal/vec"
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

// drawColumn draws n rows, given a column or a single value for each argument.
func drawColumn(l *Law, n int, args ...[]float64) []float64 {
	s, v := l.NewSampler(), vec.Make(n)
	s.Variates(v, kernel.NewKey(1, 0, "test"), 2)
	s.Draw(v, args, 0, n)
	return v
}

func sampleOf(l *Law, n int, args ...float64) []float64 {
	return drawColumn(l, n, slices.Collect(slices.Chunk(args, 1))...)
}

// misfits returns the laws whose draws disagree with testdata/distributions.csv,
// which holds R's distribution functions from far in one tail to far in the other.
func misfits(t *testing.T, lawOf func(name string) *Law) (wrong, tried []string) {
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
	var sample []float64
	sampled := ""
	for _, r := range records[1:] {
		l, name := lawOf(r[0]), r[0]+" "+r[1]
		if l == nil {
			continue
		}
		if name != sampled {
			sample = sampleOf(l, draws, numbers(t, r[1])...)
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
	wrong, tried := misfits(t, Find)
	if len(wrong) > 0 || !slices.Equal(tried, Names()) {
		t.Errorf("%q do not fit, among %q", wrong, tried)
	}
}

// A Poisson law without its zeros is what distuv alone gives at a mean of 10.
func TestTheFitCatchesAMissingTail(t *testing.T) {
	wrong, _ := misfits(t, func(name string) *Law {
		if name != "poisson" {
			return nil
		}
		return &Law{Arguments: poisson.Arguments, draw: eachRow(func(args []float64, src rand.Source) float64 {
			return distuv.Poisson{Lambda: args[0], Src: src}.Rand()
		})}
	})
	if !slices.Equal(wrong, []string{"poisson 10 at 0"}) {
		t.Errorf("the misfits are %q", wrong)
	}
}

// The sum of the first 100 draws. Only where distuv gives the values may the last digits differ between machines.
func TestDrawsAreFrozen(t *testing.T) {
	for _, c := range []struct {
		name, args string
		sum        float64
	}{
		{"normal", "1 2", 115.50008178875696},
		{"lognormal", "0.5 1.5", 481.8857292107033},
		{"exponential", "3", 35.76530615885282},
		{"gamma", "2.5 4", 60.63182755377716},
		{"gamma", "0.6 0.5", 125.66809774686702},
		{"gamma", "0.1 1", 11.423301872637524},
		{"weibull", "1.5 3", 284.8122976202394},
		{"beta", "2 5", 29.985609125157247},
		{"beta", "0.3 0.5", 40.30391410852499},
		{"bernoulli", "0.3", 24},
		{"binomial", "10 0.7", 711},
		{"binomial", "30 0.02", 64},
		{"binomial", "99 0.5", 4987},
		{"binomial", "1e+06 0.4", 3.99882e+07},
		{"poisson", "2.5", 263},
		{"poisson", "10", 1025},
		{"poisson", "39.9", 4034},
		{"poisson", "500", 50221},
		{"negbinomial", "8 1.5", 757},
		{"uniform", "-1 3", 108.68975997926245},
		{"chisq", "3", 289.4193055689035},
		{"t", "2.5", -24.50548902760505},
		{"laplace", "1 2", 118.79654494435678},
	} {
		sum, tolerance := vec.Sum(sampleOf(Find(c.name), 100, numbers(t, c.args)...)), 0.0
		if slices.Contains([]*Law{gamma, beta, chisq, student}, Find(c.name)) {
			tolerance = 1e-12
		}
		if !(math.Abs(sum-c.sum) <= tolerance*math.Abs(c.sum)) {
			t.Errorf("%s(%s) sums to %v", c.name, c.args, sum)
		}
	}
}

func TestDrawsEndAtTheEdgesOfTheirDomains(t *testing.T) {
	edges := []float64{0, 5e-324, 1e-100, 1e-8, 1, 1e12, 1e100, math.MaxFloat64}
	for _, l := range All {
		for _, a := range edges {
			for _, b := range edges {
				args := []float64{a, b}[:len(l.Arguments)]
				if !l.Accepts(args) {
					continue
				}
				for _, v := range sampleOf(l, 20, args...) {
					if math.IsNaN(v) && min(a, b) >= 1e-8 && max(a, b) <= 1e12 {
						t.Errorf("%s%v drew NaN", l.Name, args)
					}
				}
			}
		}
	}
}

func TestARowsDrawRestsOnItsOwnArgumentsAlone(t *testing.T) {
	const n = 300
	for _, l := range All {
		usual := []float64{1, 1}[:len(l.Arguments)]
		switch l {
		case bernoulli:
			usual[0] = 0.4
		case binomial:
			usual = []float64{500, 0.4}
		case uniform:
			usual[1] = 2
		}
		want := sampleOf(l, n, usual...)
		var columns [][]float64
		for _, a := range usual {
			columns = append(columns, slices.Repeat([]float64{a}, n))
		}
		columns[0][3], columns[0][200] = math.NaN(), 0.5*usual[0]
		got := drawColumn(l, n, columns...)
		if !math.IsNaN(got[3]) {
			t.Errorf("%s drew %v outside its domain", l.Name, got[3])
		}
		got[3], got[200] = want[3], want[200]
		if !slices.Equal(got, want) {
			t.Errorf("%s: the arguments of two rows moved the draws of others", l.Name)
		}
	}
}

// The greatest variate is above the sum of the chances as it is rounded, for some arguments.
func TestInversionEndsInTheTails(t *testing.T) {
	const greatest = 1 - 2*halfStep
	for mean := 0.01; mean < largeMean; mean += 0.37 {
		count := invertPoisson(greatest, mean, vec.ExpOf(-mean))
		beyond := mathext.GammaIncReg(count+1, mean)
		if beyond > 1e-13 || beyond < 1e-22 {
			t.Errorf("poisson(%g) ends at %g, beyond which lies %g", mean, count, beyond)
		}
	}
	for size := 0.0; size < largeSize; size++ {
		if invertBinomial(greatest, size, 0) != 0 || invertBinomial(0, size, 1) != size {
			t.Errorf("a binomial of size %g is not certain at p = 0 or 1", size)
		}
		if count := invertBinomial(greatest, size, 0.3); count > size || count < 0.3*size {
			t.Errorf("binomial(%g, 0.3) ends at %g", size, count)
		}
	}
}

func BenchmarkDraws(b *testing.B) {
	for _, l := range All {
		b.Run(l.Name, func(b *testing.B) {
			s, v, key := l.NewSampler(), vec.Make(1000), kernel.NewKey(1, 0, "test")
			args := [][]float64{{1}, {1}}[:len(l.Arguments)]
			b.ReportAllocs()
			for trial := int64(0); b.Loop(); trial++ {
				s.Variates(v, key, trial)
				s.Draw(v, args, 0, len(v))
			}
		})
	}
}
