package cases

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
)

// A table says how a case with a matrix is drawn. Its weights, clusters and new
// rows are sent only in the suites that have them.
type table struct {
	n           int
	columns     []column
	noIntercept bool
	w           []float64
	sd          float64
	// The defaults are wholeWeights and unequalClusters.
	weights  column
	clusters func(i, n int) int
}

// A column gives its value in row i.
type column func(i int, r *rand.Rand) float64

func uniform(lo, hi float64) column {
	return func(_ int, r *rand.Rand) float64 { return lo + (hi-lo)*r.Float64() }
}

func normal(mean, sd float64) column {
	return func(_ int, r *rand.Rand) float64 { return mean + sd*r.NormFloat64() }
}

func logNormal(sdLog float64) column {
	return func(_ int, r *rand.Rand) float64 { return math.Exp(sdLog * r.NormFloat64()) }
}

// cycle repeats its values.
func cycle(values ...float64) column {
	return func(i int, _ *rand.Rand) float64 { return values[i%len(values)] }
}

// near is the same trend in every column that uses it, plus noise.
func near(sd float64) column {
	return func(i int, r *rand.Rand) float64 { return math.Sin(float64(i)) + sd*r.NormFloat64() }
}

var wholeWeights = cycle(2, 1, 3, 1, 5, 2, 1)

// unequalClusters grow in size, and their rows lie apart. Their names have gaps and no order.
func unequalClusters(i, n int) int {
	place := i / 2
	if i%2 == 1 {
		place = n - 1 - i/2
	}
	cluster := int(math.Sqrt(float64(2 * place)))
	return (37*cluster + 11) % 101
}

// Random returns a generator for one use within a case.
func (c *Case) Random(use string) *rand.Rand {
	return keyed(c.plan.Seed, c.Name+"/"+use)
}

func keyed(seed uint64, name string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

func (c *Case) resolveTable() (err error) {
	c.N, c.P = c.table.n, len(c.table.w)
	c.Label = experiments.Label{{Name: "case", Value: c.Name}}
	if c.Role != Statistics {
		return nil
	}
	// The design of a statistical case is the same for every seed.
	c.fixed = c.drawDesign(keyed(0, c.Name))
	if !c.InStudy() {
		return nil
	}
	c.Scenario, err = c.weightedScenario().Resolve()
	c.Label = experiments.LabelOf(c.Scenario)
	return err
}

// weightedScenario has each row times the root of its weight. That makes weighted
// least squares the ordinary kind, whose theory a study knows.
func (c *Case) weightedScenario() sim.Scenario {
	r := c.fixed
	rows, noIntercept := r.Matrix, !r.Intercept
	if r.Weights != nil {
		rows, noIntercept = make([][]float64, c.N), true
		for i, row := range r.Matrix {
			root := math.Sqrt(r.Weights[i])
			rows[i] = standard.Mapped(standard.Terms(r, row), func(v float64) float64 { return root * v })
		}
	}
	columns := standard.Columns(standard.Request{Matrix: rows})
	return sim.Scenario{
		X: columns[0], MoreX: columns[1:], NoIntercept: noIntercept, Degree: new(1),
		W: c.table.w, Beta: c.table.sd * c.table.sd, Noise: noiseFor(c.plan.Standard),
	}
}

// unweighted returns the request for a y of the weightedScenario.
func (c *Case) unweighted(y []float64) standard.Request {
	r := c.fixed
	r.Y = slices.Clone(y)
	for i, weight := range r.Weights {
		r.Y[i] /= math.Sqrt(weight)
	}
	return r
}

// drawDesign returns a request without its y.
func (c *Case) drawDesign(random *rand.Rand) standard.Request {
	t := c.table
	r := standard.Request{Intercept: !t.noIntercept, Level: c.Level}
	row := func(i int) []float64 {
		return standard.Mapped(t.columns, func(draw column) float64 { return draw(i, random) })
	}
	rows := standard.Indices(t.n)
	r.Matrix = standard.Mapped(rows, row)
	if c.plan.Predict {
		// One that was fitted, one like those, and one beyond them.
		a, b := row(t.n), row(t.n+1)
		beyond := standard.Mapped(standard.Indices(len(a)), func(j int) float64 { return 3*a[j] - 2*b[j] })
		r.New = [][]float64{r.Matrix[1], b, beyond}
	}
	weights, clusters := t.weights, t.clusters
	if weights == nil {
		weights = wholeWeights
	}
	if clusters == nil {
		clusters = unequalClusters
	}
	if c.plan.Weights {
		r.Weights = standard.Mapped(rows, func(i int) float64 { return weights(i, random) })
	}
	if c.plan.SEType == standard.Cluster {
		r.Cluster = standard.Mapped(rows, func(i int) int { return clusters(i, t.n) })
	}
	return r
}

func (c *Case) drawY(r standard.Request, random *rand.Rand) []float64 {
	y := standard.Curve(r, c.table.w)
	shared := map[int]float64{}
	for i, eta := range y {
		switch c.plan.Expect {
		case standard.Logistic:
			y[i] = distuv.Bernoulli{P: c.plan.Family.Mean(eta), Src: random}.Rand()
			continue
		case standard.Poisson:
			y[i] = distuv.Poisson{Lambda: c.plan.Family.Mean(eta), Src: random}.Rand()
			continue
		}
		noise := random.NormFloat64()
		if c.plan.SEType != "" { // the noise that a sandwich is for
			noise *= 0.5 + float64(i%4)/2
		}
		if r.Cluster != nil {
			shared[r.Cluster[i]] = cmp.Or(shared[r.Cluster[i]], random.NormFloat64())
			noise += shared[r.Cluster[i]]
		}
		if r.Weights != nil {
			noise /= math.Sqrt(cmp.Or(r.Weights[i], 1e-4)) // a row that does not count is wild
		}
		y[i] += c.table.sd * noise
	}
	return y
}

// drawTables draws the trials of a case outside the study. A probe has a new design
// in each, and leaves out what has no clear answer, such as separated classes.
func (c *Case) drawTables(count int64) (drawn []standard.Request, _ error) {
	random := c.Random("trials")
	for tries := int64(0); int64(len(drawn)) < count; tries++ {
		if tries > 100*count {
			return nil, fmt.Errorf("the case %q gives no data that have a fit", c.Name)
		}
		r := c.fixed
		if c.Role != Statistics {
			r = c.drawDesign(random)
		}
		r.Y = c.drawY(r, random)
		if c.Role == Statistics || c.isClear(r) {
			drawn = append(drawn, r)
		}
	}
	return drawn, nil
}

func (c *Case) isClear(r standard.Request) bool {
	t, err := c.plan.Solve(r)
	switch {
	case err != nil || t.IllConditioned() != (c.Role == Accuracy):
		return false
	case c.plan.Family != nil:
		// Nearly separated classes make sound routines warn, or stop.
		const farthest = 12
		eta := standard.Curve(r, t.Want.W)
		return slices.Min(eta) > -farthest && slices.Max(eta) < farthest
	}
	return c.plan.SEType == "" || slices.Max(t.Leverages()) < 0.999
}
