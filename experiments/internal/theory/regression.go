package theory

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/sim/process"
)

// A regression is what a Fit of data lines holds in place of a curve's facts.
type regression struct {
	// noiseVariance names the target that is β. It is empty if the rows have no one
	// variance, or if the target's truth is not that.
	noiseVariance string
	targets       []combination
	columns       process.ColumnKind
	// unequal says that the rows' variances are not β over their weights.
	unequal    bool
	incomplete []string
	// scale is the form of a normal law's sd. Under SDScale, the target that
	// noiseVariance names is √β.
	scale process.Scale
}

// A combination is a target that is linear in the parameters. With the rows
// scaled by the roots of their weights, its error is Σ aᵢτᵢeᵢ, where a is a row of
// B = (XᵀX)⁻¹Xᵀ, τ is the SD of the noise, and e has variance 1.
type combination struct {
	name string
	// unit is Σaᵢ², and variance Σaᵢ²τᵢ². They are NaN if the columns are redrawn.
	unit, variance float64
	// residual is Σ(1 − hᵢᵢ)τᵢ², the mean of RSS, and sandwich the mean of the
	// squared standard errors of HC0 to HC3.
	residual float64
	sandwich [4]float64
}

// OfRegression works out the facts of a scenario of data lines, given the name and
// truth of its noise variance. It returns nil if least squares has no one answer.
func OfRegression(r *process.Regression, noiseVariance string, truth float64) *Fit {
	n, p := len(r.SD), r.Parameters
	sd := make([]float64, n)
	for i := range sd {
		sd[i] = r.SD[i] * math.Sqrt(r.Weights[i])
	}
	least, most := floats.Min(sd), floats.Max(sd)
	if least < 1e-35 || most > 1e35 { // eighth powers must stay within float64
		return nil
	}
	const sameToRounding = 1e-13
	g := &regression{columns: r.Columns, unequal: most > least*(1+sameToRounding), incomplete: r.Incomplete}
	f := &Fit{N: n, P: p, Beta: most * most, Noise: r.Noise, Redrawn: r.Design == nil, regression: g}
	g.scale = r.Scale
	if g.scale == process.SDScale {
		truth *= truth
	}
	if g.scale != process.NoScale && !r.Noise.IsNormal() {
		return nil
	}
	if !g.unequal && math.Abs(truth-f.Beta) <= sameToRounding*f.Beta {
		g.noiseVariance, f.Beta = noiseVariance, truth
	}
	for _, t := range r.Targets {
		g.targets = append(g.targets, combination{name: t.Name, unit: math.NaN(), variance: math.NaN()})
	}
	condition := 1.0
	if !f.Redrawn {
		d := weightedDesign(r)
		pr, err := d.project(make([]float64, n), nil)
		if err != nil || !f.combine(d, pr, r.Targets, sd) {
			return nil
		}
		f.root, condition = &pr.root, pr.condition
	}
	f.Rounding = 2 * epsilon * (condition + math.Sqrt(float64(n))/4) * (most + r.Size) / least
	return f
}

func weightedDesign(r *process.Regression) design {
	d := design{n: len(r.SD), p: r.Parameters, toUser: mat.NewDense(r.Parameters, r.Parameters, nil)}
	for j := range d.p {
		d.toUser.Set(j, j, 1)
	}
	d.row = func(i int, dst []float64) {
		for j, column := range r.Design {
			dst[j] = column[i] * math.Sqrt(r.Weights[i])
		}
	}
	return d
}

// combine fills in the combinations, and what noise that is not normal needs. It
// reports whether their powers stay within float64.
func (f *Fit) combine(d design, pr *projection, targets []process.LinearTarget, sd []float64) bool {
	// Each row of q is that of an orthonormal basis, and spread is qᵀ·diag(τ²)·q.
	x := mat.NewDense(d.n, d.p, nil)
	for i := range d.n {
		d.row(i, x.RawRowView(i))
	}
	var q, spread, fitted mat.Dense
	q.Mul(x, &pr.inverse)
	x.Apply(func(i, _ int, v float64) float64 { return v * sd[i] * sd[i] }, &q)
	spread.Mul(q.T(), x)
	fitted.Mul(&q, &spread)

	// rest holds 1 − hᵢᵢ, and squares the mean of each squared residual.
	rest, squares := make([]float64, d.n), make([]float64, d.n)
	for i := range rest {
		row := q.RawRowView(i)
		rest[i] = 1 - floats.Dot(row, row)
		squares[i] = sd[i]*sd[i]*(2*rest[i]-1) + floats.Dot(row, fitted.RawRowView(i))
	}
	f.free = floats.Dot(rest, rest)

	f.fourth = make([]float64, len(targets))
	var direction, a mat.VecDense
	for k, t := range targets {
		direction.MulVec(pr.root.T(), mat.NewVecDense(d.p, t.Factors))
		a.MulVec(&q, &direction)
		c := combination{name: t.Name, residual: floats.Sum(squares)}
		for i, share := range a.RawVector().Data {
			own, seen := share*share*sd[i]*sd[i], share*share*squares[i]
			c.unit += share * share
			c.variance += own
			f.fourth[k] += own * own
			c.sandwich[0] += seen
			c.sandwich[2] += seen / rest[i]
			c.sandwich[3] += seen / rest[i] / rest[i]
		}
		c.sandwich[1] = c.sandwich[0] * float64(d.n) / f.DF()
		if slices.Min(rest) < 1e-6 { // the division would magnify rounding
			c.sandwich[2], c.sandwich[3] = math.NaN(), math.NaN()
		}
		if !(c.variance > 1e-70 && c.variance < 1e70) {
			return false
		}
		f.fourth[k] /= c.variance * c.variance
		f.regression.targets[k] = c
	}
	return true
}

// knows reports whether there is theory for an estimator's estimates of a target.
func (g *regression) knows(estimator, target string) bool {
	return !slices.Contains(g.incomplete, estimator) && (target == g.noiseVariance || g.find(target) >= 0)
}

func (g *regression) find(target string) int {
	return slices.IndexFunc(g.targets, func(c combination) bool { return c.name == target })
}

// limitByColumns withholds the bias of a coefficient unless redrawn columns are
// known to leave it a variance. A column of independent continuous draws comes
// within t of the span of the others with a chance of order t^(n−p+1), which
// leaves the moments below that order.
func (l *Law) limitByColumns(f *Fit) {
	l.Unknown = "the spread has no closed form when the columns are redrawn"
	switch {
	case f.regression.columns == process.OtherColumns:
		l.Bias, l.Unknown = math.NaN(), "with these redrawn columns, the estimates may have no mean or variance"
	case f.regression.columns == process.LinearColumns && f.DF() < 2:
		l.Bias = math.NaN()
		l.Unknown = fmt.Sprintf("with the columns redrawn, the estimates may have no variance below n = %d", f.P+2)
	}
}
