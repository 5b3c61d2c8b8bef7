package cases

import (
	"slices"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// matrices returns the default battery of a plan with a matrix.
func matrices(p *Plan) []*Case {
	switch {
	case p.Family != nil:
		return slices.Concat(familyProbes(p.Expect), as(Statistics, twoGroups(p.Expect)), as(Accuracy, familyYears()))
	case p.Expect == standard.Valid:
		return as(Statistics, matrixStudies(false))
	}
	cases := matrixProbes()
	if p.Weights {
		cases = append(cases, weightProbes()...)
	}
	if p.SEType == standard.Cluster {
		cases = append(cases, clusterProbes()...)
	}
	return slices.Concat(cases, as(Statistics, matrixStudies(p.IsLeastSquares())), as(Accuracy, illMatrices()))
}

var (
	plain = uniform(-2, 3)
	one   = []column{plain}
	two   = []column{plain, normal(1, 2)}
	three = []column{plain, normal(1, 2), uniform(0, 1)}
	// levels are dummies for a factor of three, in groups of unequal size.
	levels = []column{cycle(1, 0, 0, 0, 1, 0), cycle(0, 1, 0, 1, 0, 1), cycle(0, 0, 1, 0, 0, 0)}
)

func matrixProbes() []*Case {
	type t = table
	w2, w3, w4 := []float64{1, -2}, []float64{-3, 0.5, 2}, []float64{4, -1, 0.3, 2}
	return []*Case{
		{Name: "one column", table: &t{n: 6, columns: one, w: w2, sd: 2}},
		{Name: "two columns", table: &t{n: 9, columns: two, w: w3, sd: 3}},
		{Name: "three columns", table: &t{n: 14, columns: three, w: w4, sd: 0.5}},
		{Name: "n = p + 1", table: &t{n: 4, columns: two, w: w3, sd: 0.5}},
		{Name: "no intercept, one column", table: &t{n: 7, columns: one, noIntercept: true, w: w2[1:], sd: 3}},
		{Name: "no intercept, three columns", table: &t{n: 14, columns: three, noIntercept: true, w: w3, sd: 2}},
		{Name: "dummies", table: &t{n: 24, columns: []column{levels[1], levels[2], plain}, w: w4, sd: 2}},
		{Name: "a dummy for every level", table: &t{n: 25, columns: levels, noIntercept: true, w: w3, sd: 0.7}},
		{Name: "columns of different scales", table: &t{
			n: 19, columns: []column{uniform(0, 0.01), normal(0, 100), plain}, w: []float64{2, 300, -0.02, 1}, sd: 0.4,
		}},
		{Name: "correlated columns", table: &t{n: 21, columns: []column{near(0.05), near(0.05)}, w: w3, sd: 0.3}},
		{Name: "columns far from 0", table: &t{n: 17, columns: []column{normal(50, 5), normal(-20, 3)}, w: w3, sd: 4}},
		{Name: "high leverage", table: &t{n: 15, columns: []column{logNormal(1.5), plain}, w: w3, sd: 2}},
		{Name: "nothing but noise", table: &t{n: 12, columns: two, w: make([]float64, 3), sd: 1.5}},
		{Name: "tiny y", table: &t{n: 13, columns: two, w: []float64{2e-5, -1e-4, 3e-5}, sd: 1e-5}},
		{Name: "tiny noise", table: &t{n: 18, columns: two, w: w3, sd: 1e-5}},
		{Name: "huge noise", table: &t{n: 19, columns: two, w: []float64{-7000, 250, 4000}, sd: 1000}},
		{Name: "y far from 0", table: &t{n: 21, columns: two, w: []float64{1e5, 3, -1}, sd: 0.2}},
		{Name: "ten columns", Trials: 4, table: &t{
			n: 45, columns: slices.Repeat(two, 5), w: []float64{1, -2, 3, -4, 0, 6, -7, 8, 0.1, 0.5, -1}, sd: 3,
		}},
		{Name: "80% intervals", Level: 0.8, table: &t{n: 11, columns: two, w: w3, sd: 2}},
		{Name: "99% intervals", Level: 0.99, table: &t{n: 8, columns: one, w: w2, sd: 2}},
		{Name: "n = 131", Trials: 4, table: &t{n: 131, columns: three, w: w4, sd: 6}},
		{Name: "n = 1100", Trials: 2, table: &t{n: 1100, columns: two, w: w3, sd: 20}},
	}
}

func weightProbes() []*Case {
	with := func(n int, weights column) *table {
		return &table{n: n, columns: two, w: []float64{-3, 0.5, 2}, sd: 2, weights: weights}
	}
	return []*Case{
		{Name: "weights of 1", table: with(10, cycle(1))},
		{Name: "equal weights", table: with(11, cycle(4))},
		{Name: "fractional weights", table: with(12, uniform(0.2, 3))},
		{Name: "weights of 0", table: with(16, cycle(2, 1, 0, 3, 1))},
		{Name: "weights of 0 and 1", table: with(15, cycle(0, 1, 1))},
		{Name: "tiny weights", table: with(13, uniform(1e-7, 1e-6))},
		{Name: "huge weights", table: with(14, uniform(1e5, 1e6))},
		{Name: "very unequal weights", table: with(20, logNormal(2))},
	}
}

func clusterProbes() []*Case {
	with := func(n int, clusters func(i, n int) int) *table {
		return &table{n: n, columns: two, w: []float64{-3, 0.5, 2}, sd: 2, clusters: clusters}
	}
	return []*Case{
		{Name: "equal clusters, in order", table: with(20, func(i, _ int) int { return i / 4 })},
		{Name: "clusters of one row", table: with(12, func(i, _ int) int { return i + 1 })},
		{Name: "three clusters", table: with(22, func(i, _ int) int { return i % 3 })},
		{Name: "one large cluster", table: with(26, func(i, n int) int { return 1000 + min(i, n/3)/2 })},
	}
}

// matrixStudies may have so few rows that only least squares is well behaved, if small.
func matrixStudies(small bool) []*Case {
	type t = table
	first := 13
	if small {
		first = 6
	}
	return []*Case{
		{Name: "two columns, few rows", table: &t{n: first, columns: two, w: []float64{2, 0, -1}, sd: 0.5}},
		{Name: "no intercept, n = 11", table: &t{
			n: 11, columns: two, noIntercept: true, w: []float64{1.5, 0}, sd: 30, weights: uniform(0.2, 5),
		}},
		{Name: "three columns, n = 21", table: &t{n: 21, columns: three, w: []float64{0, 1, -2, 0.5}, sd: 0.05}},
	}
}

func illMatrices() []*Case {
	type t = table
	return []*Case{
		{Name: "columns of very different scales", table: &t{
			n: 20, columns: []column{uniform(0, 1e-4), normal(0, 1e5)}, w: []float64{2, 3e4, -2e-5}, sd: 0.4,
		}},
		{Name: "years as a column", table: &t{
			n: 25, columns: []column{uniform(2018, 2024), plain}, w: []float64{-1000, 0.5, 1}, sd: 0.5,
		}},
	}
}

func familyProbes(family string) []*Case {
	type t = table
	w3, w4 := []float64{0.4, -0.5, 0.2}, []float64{-0.3, 0.4, -0.2, 0.8}
	cases := []*Case{
		{Name: "one column", table: &t{n: 16, columns: one, w: []float64{0.2, 0.5}}},
		{Name: "two columns", table: &t{n: 30, columns: two, w: w3}},
		{Name: "three columns", table: &t{n: 45, columns: three, w: w4}},
		{Name: "no intercept", table: &t{n: 30, columns: two, noIntercept: true, w: w3[1:]}},
		{Name: "dummies", table: &t{n: 60, columns: []column{levels[1], levels[2], plain}, w: w4}},
		{Name: "a dummy for every level", table: &t{n: 61, columns: levels, noIntercept: true, w: w3}},
		{Name: "columns of different scales", table: &t{
			n: 41, columns: []column{uniform(0, 0.01), normal(0, 100)}, w: []float64{-0.2, 80, -0.005},
		}},
		{Name: "correlated columns", table: &t{n: 50, columns: []column{near(0.1), near(0.1)}, w: w3}},
		{Name: "a column far from 0", table: &t{n: 35, columns: []column{normal(50, 5)}, w: []float64{-4, 0.09}}},
		{Name: "no effects", table: &t{n: 25, columns: two, w: make([]float64, 3)}},
		{Name: "rare events", table: &t{n: 120, columns: one, w: []float64{-3, 0.5}}},
		{Name: "80% intervals", Level: 0.8, table: &t{n: 33, columns: two, w: w3}},
		{Name: "n = 1100", Trials: 2, table: &t{n: 1100, columns: two, w: w3}},
	}
	if family == standard.Logistic {
		return append(cases, &Case{Name: "a steep curve", table: &t{n: 70, columns: one, w: []float64{-1, 2}}})
	}
	return append(cases,
		&Case{Name: "few rows", table: &t{n: 5, columns: one, w: []float64{1.5, 0.3}}},
		&Case{Name: "large counts", table: &t{n: 15, columns: one, w: []float64{5, 0.4}}},
	)
}

func familyYears() []*Case {
	years := &table{n: 60, columns: []column{uniform(2018, 2024)}, w: []float64{-404, 0.2}}
	return []*Case{{Name: "years as a column", table: years}}
}

// twoGroups has a fit in closed form, whose law can be summed exactly. A trial has
// no fit with a chance below 1e-9.
func twoGroups(family string) []*Case {
	t := &table{n: 80, columns: []column{cycle(0, 1)}, w: []float64{-0.3, 0.6}}
	if family == standard.Poisson {
		t.n, t.w = 16, []float64{1.2, 0.5}
	}
	return []*Case{{Name: "two groups", table: t}}
}
