package standard

import (
	"slices"

	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

// The lines of the protocol.
type (
	Request = external.Request
	Reply   = external.Reply
)

// HasIntercept reports whether the first coefficient is a constant term.
func HasIntercept(r Request) bool { return r.Matrix == nil || r.Intercept }

// Pick returns a request of the given rows, which may repeat.
func Pick(r Request, rows []int) Request {
	r.X, r.Matrix = pick(r.X, rows), pick(r.Matrix, rows)
	r.Y, r.Weights = pick(r.Y, rows), pick(r.Weights, rows)
	r.Cluster = pick(r.Cluster, rows)
	return r
}

func pick[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	out := make([]T, len(rows))
	for k, i := range rows {
		out[k] = values[i]
	}
	return out
}

// Indices returns 0 to n − 1.
func Indices(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}

// Counted leaves out the rows of weight 0.
func Counted(r Request) Request {
	if !slices.Contains(r.Weights, 0) {
		return r
	}
	return Pick(r, slices.DeleteFunc(Indices(len(r.Y)), func(i int) bool { return r.Weights[i] == 0 }))
}

// Clusters returns how many different clusters there are.
func Clusters(r Request) int { return len(slices.Compact(slices.Sorted(slices.Values(r.Cluster)))) }

// Column returns one column of a list of rows.
func Column(rows [][]float64, j int) []float64 {
	column := make([]float64, len(rows))
	for i, row := range rows {
		column[i] = row[j]
	}
	return column
}

// Columns returns the predictors: x alone, or the columns of the matrix.
func Columns(r Request) (columns [][]float64) {
	if r.Matrix == nil {
		return [][]float64{r.X}
	}
	for j := range r.Matrix[0] {
		columns = append(columns, Column(r.Matrix, j))
	}
	return columns
}

// MapColumns changes each value of the predictors, in the new rows too.
func MapColumns(r Request, f func(column int, v float64) float64) Request {
	eachRow := func(row []float64) []float64 {
		out := make([]float64, len(row))
		for j, v := range row {
			out[j] = f(j, v)
		}
		return out
	}
	r.X = Mapped(r.X, func(v float64) float64 { return f(0, v) })
	r.Matrix, r.New = Mapped(r.Matrix, eachRow), Mapped(r.New, eachRow)
	return r
}

// Mapped applies f to each value. It keeps nil as it is.
func Mapped[T, U any](values []T, f func(T) U) []U {
	if values == nil {
		return nil
	}
	out := make([]U, len(values))
	for i, v := range values {
		out[i] = f(v)
	}
	return out
}

// Terms returns what each coefficient is multiplied by in a row of the matrix, or a new one.
func Terms(r Request, row []float64) []float64 {
	if r.Intercept {
		return slices.Concat([]float64{1}, row)
	}
	return row
}

// Curve returns Xw.
func Curve(r Request, w []float64) []float64 {
	if r.Matrix != nil {
		return CurveAt(r, r.Matrix, w)
	}
	return Mapped(r.X, func(x float64) (sum float64) {
		for _, c := range slices.Backward(w) {
			sum = sum*x + c
		}
		return sum
	})
}

// CurveAt is Curve for other rows of a matrix.
func CurveAt(r Request, rows [][]float64, w []float64) []float64 {
	constant := 0.0
	if r.Intercept {
		constant, w = w[0], w[1:]
	}
	return Mapped(rows, func(row []float64) float64 {
		sum := constant
		for j, v := range row {
			sum += w[j] * v
		}
		return sum
	})
}

// DataOf returns the rows that count, as the estimators of package fit take them.
func DataOf(r Request) fit.Data {
	r = Counted(r)
	d := fit.Data{X: r.X, Y: r.Y, Degree: r.Degree, Level: r.Level, Weights: r.Weights}
	d.Clusters = Mapped(r.Cluster, func(name int) float64 { return float64(name) })
	if r.Matrix != nil {
		columns := Columns(r)
		d.X, d.MoreX = columns[0], columns[1:]
		d.Degree, d.NoIntercept = 1, !r.Intercept
	}
	return d
}

// ReplyOf copies an estimate out of its estimator's memory.
func ReplyOf(e fit.Estimate) Reply {
	e = e.Clone()
	return Reply{W: e.W, Beta: e.Beta, SE: e.SE, DF: e.DF, Lower: e.Lower, Upper: e.Upper}
}

// A combiner is a built-in estimator, which knows the covariances of its last fit.
type combiner interface{ CombinedSE([]float64) float64 }

// Answer has a built-in estimator answer a request, with predictions but no limits.
// tied says that other coefficients fit as well.
func Answer(builtIn fit.Estimator, r Request) (reply Reply, tied bool, err error) {
	e, err := builtIn.Fit(DataOf(r))
	if err != nil {
		return Reply{}, false, err
	}
	reply = ReplyOf(e)
	reply.Predicted = CurveAt(r, r.New, reply.W)
	if c, ok := builtIn.(combiner); ok && reply.SE != nil {
		reply.PredictedSE = Mapped(r.New, func(row []float64) float64 { return c.CombinedSE(Terms(r, row)) })
	}
	return reply, e.Tied, nil
}
