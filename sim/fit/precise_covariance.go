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
	// Clustered also takes the covariances within each of Data.Clusters from the
	// residuals (Liang and Zeger, 1986), and is scaled as CR1.
	Clustered SEType = "cluster"
)

func (t SEType) check(d Data) error {
	if t == Clustered && len(d.Clusters) > 0 {
		return checkColumn("the cluster", d.Clusters, len(d.Y))
	}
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
	p, known := len(a.W), d.KnownVariance && t == Classical
	if a.DF == 0 && !known {
		return nil
	}
	c := mat.NewSymDense(p, nil)
	if t == Classical {
		beta := 1.0
		if !known {
			beta = a.RSS / float64(a.DF)
		}
		for j := range p {
			c.SetSym(j, j, beta)
		}
		return c
	}
	cells := c.RawSymmetric().Data
	addOuter := func(variance float64, v []float64) {
		for j, u := range v {
			floats.AddScaled(cells[j*p+j:(j+1)*p], variance*u, v[j:])
		}
	}
	if t == Clustered {
		sums := a.sumByCluster(d)
		a.Clusters = len(sums)
		for _, sum := range sums {
			addOuter(clusterCorrection(len(sums), len(d.Y), a.DF), sum)
		}
	} else {
		unit := make([]float64, p)
		eachRow(d, a.design, func(i int, row []dd.Number) {
			a.orthonormal(unit, row)
			addOuter(a.Residuals[i]*a.Residuals[i]*t.weight(floats.Dot(unit, unit), len(d.Y), a.DF), unit)
		})
	}
	if floats.HasNaN(cells) || a.Clusters == 1 {
		return nil
	}
	return c
}

// sumByCluster adds up each cluster's rows in the orthonormal basis, times their residuals.
func (a *Analysis) sumByCluster(d Data) (sums [][]float64) {
	unit, numbers := make([]float64, len(a.W)), map[float64]int{}
	eachRow(d, a.design, func(i int, row []dd.Number) {
		number, met := numbers[d.Clusters[i]]
		if !met {
			number = len(sums)
			numbers[d.Clusters[i]] = number
			sums = append(sums, make([]float64, len(unit)))
		}
		a.orthonormal(unit, row)
		floats.AddScaled(sums[number], a.Residuals[i], unit)
	})
	return sums
}

// clusterCorrection is the factor of CR1.
func clusterCorrection(clusters, n, df int) float64 {
	return float64(clusters) / float64(clusters-1) * float64(n-1) / float64(df)
}

// CombinedSE returns the standard error of Σ factors[j]·W[j], as the delta method needs.
// It is NaN if a coefficient that takes part has none.
func (a *Analysis) CombinedSE(factors []float64) float64 {
	combination := make([]float64, len(a.W))
	for j, factor := range factors {
		if factor != 0 && math.IsNaN(a.SE[j]) {
			return math.NaN()
		}
		floats.AddScaled(combination, factor, a.unitToUser.RawRowView(j))
	}
	return a.deviation(combination)
}

// Covariance returns that of W. An entry is NaN if one of its coefficients has no standard error.
func (a *Analysis) Covariance() *mat.SymDense {
	p := len(a.W)
	product, c := mat.NewDense(p, p, nil), mat.NewSymDense(p, nil)
	if a.spread != nil {
		product.Product(a.unitToUser, a.spread, a.unitToUser.T())
	}
	for j := range p {
		for k := range j + 1 {
			c.SetSym(j, k, product.At(j, k))
			if math.IsNaN(a.SE[j] + a.SE[k]) {
				c.SetSym(j, k, math.NaN())
			}
		}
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
