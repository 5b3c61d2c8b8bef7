package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/sim/fit/internal/dd"
	"github.com/mlesim/mlesim/sim/suggest"
)

// An SEType is a way to estimate standard errors.
type SEType string

// Classical takes the noise to have one variance. The others are the sandwich
// estimates of MacKinnon and White (1985), which estimate each observation's
// variance from its own residual r and leverage h.
const (
	Classical SEType = "classical" // RSS/(n−p)
	HC0       SEType = "hc0"       // r²
	HC1       SEType = "hc1"       // r²·n/(n−p)
	HC2       SEType = "hc2"       // r²/(1−h)
	HC3       SEType = "hc3"       // r²/(1−h)²
)

func (t SEType) check() error {
	names := []string{string(Classical), string(HC0), string(HC1), string(HC2), string(HC3)}
	if !slices.Contains(names, string(t)) {
		return suggest.Unknown("type of standard error", string(t), names)
	}
	return nil
}

// weight is the factor on an observation's squared residual.
func (t SEType) weight(leverage float64, n, df int) float64 {
	switch {
	case t == HC0:
		return 1
	case t == HC1:
		return float64(n) / float64(df)
	case leverage > 1-1e-10:
		return math.NaN()
	case t == HC2:
		return 1 / (1 - leverage)
	}
	return 1 / ((1 - leverage) * (1 - leverage))
}

// covariance returns that of the fit in the orthonormal basis, or nil.
func (a *Analysis) covariance(d Data, t SEType) *mat.SymDense {
	if a.DF == 0 {
		return nil
	}
	p := len(a.W)
	c := mat.NewSymDense(p, nil)
	if t == Classical {
		for j := range p {
			c.SetSym(j, j, a.RSS/float64(a.DF))
		}
		return c
	}
	unit, cells := make([]float64, p), c.RawSymmetric().Data
	eachRow(d, a.design, p, func(i int, row []dd.Number, _ []float64) {
		a.orthonormal(unit, row)
		variance := a.Residuals[i] * a.Residuals[i] * t.weight(floats.Dot(unit, unit), len(d.Y), a.DF)
		for j, u := range unit {
			floats.AddScaled(cells[j*p+j:(j+1)*p], variance*u, unit[j:])
		}
	})
	if floats.HasNaN(cells) {
		return nil
	}
	return c
}

// orthonormal writes a row of the design in the orthonormal basis.
func (a *Analysis) orthonormal(dst []float64, row []dd.Number) {
	clear(dst)
	for j, v := range row {
		floats.AddScaled(dst[j:], v.Hi, a.toUnit.RawRowView(j)[j:])
	}
}

// deviation returns the standard error of a combination of the fit's
// coordinates in the orthonormal basis.
func (a *Analysis) deviation(combination []float64) float64 {
	if a.spread == nil {
		return math.NaN()
	}
	scale := unitScale(floats.Norm(combination, 2))
	v := mat.NewVecDense(len(combination), floats.ScaleTo(make([]float64, len(combination)), scale, combination))
	return math.Sqrt(max(0, mat.Inner(v, a.spread, v))) / scale
}
