package curvefit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// residuals holds what the tests of a fit's assumptions look at. Every
// direction in it has unit length.
type residuals struct {
	// values are studentized: with even variance in the noise, theirs is even too.
	values []float64
	// span is an orthonormal basis of the directions in which the curve can move,
	// and weights holds 1/√(1 − leverage) for each row.
	span    [][]float64
	weights []float64
	// lacking holds further terms, orthogonal to span. trends holds the centred
	// quantities that the variance might follow.
	lacking, trends [][]float64
	seed            uint64
}

// newResiduals returns nil if too little is left to test.
func (f *Fit) newResiduals() *residuals {
	rows := testedRows(len(f.residuals))
	columns := f.variablesIn(rows)
	fitted, roots := gather(f.Data.Y, rows), make([]float64, len(rows))
	r := &residuals{values: gather(f.residuals, rows), seed: seedOf(fitted)}
	rounding := 1e-12 * floats.Norm(fitted, math.Inf(1))
	for i, row := range rows {
		roots[i] = f.root(row)
		fitted[i] -= r.values[i] / roots[i]
	}
	// What varies in a flat fit is the rounding error of y, which can follow the residuals.
	if floats.Max(fitted)-floats.Min(fitted) <= rounding {
		clear(fitted)
	}
	for _, term := range f.tangents(columns) {
		floats.Mul(term, roots)
		r.span = appendBeyond(r.span, r.span, term)
	}
	df := len(rows) - len(r.span)
	if df < leastDF {
		return nil
	}
	if !f.leastSquares() {
		clipOutliers(r.values, df)
	}
	leverages := r.weigh()
	r.studentize(r.values)
	floats.Scale(1/floats.Norm(r.values, 2), r.values)

	constant := appendBeyond(nil, nil, slices.Repeat([]float64{1}, len(rows)))
	for _, trend := range append([][]float64{fitted, leverages}, columns...) {
		r.trends = appendBeyond(r.trends, constant, trend)
	}
	terms := chebyshev(columns[0], len(f.estimate.W)-len(f.Data.MoreX)+1)
	for _, column := range append([][]float64{fitted}, columns[1:]...) {
		terms = append(terms, chebyshev(column, 2)[2])
	}
	for _, term := range terms {
		floats.Mul(term, roots)
		r.lacking = appendBeyond(r.lacking, slices.Concat(r.span, r.lacking), term)
	}
	return r
}

// testedRows returns every row, or else runs of neighbours from all over the data.
// That bounds the time, and a fault too slight to show in them does little harm.
func testedRows(n int) []int {
	const runs, length = 200, 10
	rows := make([]int, min(n, runs*length))
	for i := range rows {
		rows[i] = i
		if n > len(rows) {
			// The runs start unevenly, so as not to fall in with a period of the rows.
			run := i / length
			_, offset := math.Modf(float64(run) * math.Phi)
			rows[i] = run*n/runs + int(offset*float64(n/runs-length)) + i%length
		}
	}
	return rows
}

// variablesIn returns X and MoreX in some rows.
func (f *Fit) variablesIn(rows []int) (columns [][]float64) {
	for _, column := range f.variables() {
		columns = append(columns, gather(column, rows))
	}
	return columns
}

func gather(column []float64, rows []int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = column[row]
	}
	return values
}

// tangents returns columns that span the derivatives of the curve in w.
func (f *Fit) tangents(columns [][]float64) [][]float64 {
	d, x := f.Data, columns[0]
	if d.Model != nil {
		jacobian := make([][]float64, len(f.estimate.W))
		for j := range jacobian {
			jacobian[j] = make([]float64, len(x))
		}
		d.Model.NewEvaluator().Jacobian(make([]float64, len(x)), jacobian, columns, f.estimate.W)
		return jacobian
	}
	powers := chebyshev(x, d.Degree)
	if d.NoIntercept {
		powers = powers[:d.Degree]
		for _, power := range powers {
			floats.Mul(power, x)
		}
	}
	for _, column := range columns[1:] {
		powers = append(powers, slices.Clone(column))
	}
	return powers
}

// chebyshev returns the Chebyshev polynomials up to a degree, over the range of x.
// Unlike powers, they stay apart when x is a year or a timestamp.
func chebyshev(x []float64, degree int) [][]float64 {
	low, high := floats.Min(x), floats.Max(x)
	columns := make([][]float64, degree+1)
	for k := range columns {
		columns[k] = slices.Repeat([]float64{1}, len(x))
		for i := 0; high > low && i < len(x); i++ {
			columns[k][i] = math.Cos(float64(k) * math.Acos(2*((x[i]-low)/(high-low))-1))
		}
	}
	return columns
}

// appendBeyond appends the direction of the part of v that an orthonormal basis
// leaves, unless that part is mere rounding error.
func appendBeyond(directions, basis [][]float64, v []float64) [][]float64 {
	rest := slices.Clone(v)
	removeSpan(rest, basis)
	removeSpan(rest, basis) // the second pass removes the rounding error of the first
	length := floats.Norm(rest, 2)
	if !(length > 1e-11*floats.Norm(v, 2)) {
		return directions
	}
	floats.Scale(1/length, rest)
	return append(directions, rest)
}

func removeSpan(v []float64, basis [][]float64) {
	for _, direction := range basis {
		floats.AddScaled(v, -floats.Dot(v, direction), direction)
	}
}

// clipOutliers limits the residuals of a robust fit to about three SDs of their
// bulk, so that the outliers which it resists do not sway the tests either. The
// bulk is that of the df largest, since laplace makes the others 0.
func clipOutliers(values []float64, df int) {
	const medians = 4.5
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v)
	}
	slices.Sort(sizes)
	limit := medians * sizes[len(sizes)-1-df/2]
	for i, v := range values {
		values[i] = max(-limit, min(v, limit))
	}
}

// weigh sets the weights, and returns the leverages. A row that the curve must
// pass through has no residual to test, and no weight.
func (r *residuals) weigh() []float64 {
	leverages := make([]float64, len(r.values))
	r.weights = make([]float64, len(r.values))
	for i := range leverages {
		for _, direction := range r.span {
			leverages[i] += direction[i] * direction[i]
		}
		if left := 1 - leverages[i]; left > 1e-8 {
			r.weights[i] = 1 / math.Sqrt(left)
		}
	}
	return leverages
}

// studentize turns noise into the studentized residuals that least squares would leave.
func (r *residuals) studentize(noise []float64) {
	removeSpan(noise, r.span)
	floats.Mul(noise, r.weights)
}
