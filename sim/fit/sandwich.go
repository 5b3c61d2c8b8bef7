package fit

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/divisor"
)

// sandwich is least squares with standard errors that take each observation's
// variance from its own residual. With clusters, they take the covariances
// within each from them too (Liang and Zeger, 1986), scaled as CR1.
type sandwich struct {
	leastSquares
	kind      SEType
	clustered bool

	tangent *basis.Basis
	// scaled holds the residuals, each times its correction for the fit.
	scaled, influence []float64
	// cluster numbers each observation's from 0, and sums has a place for each.
	cluster []int
	sums    []float64
	numbers map[float64]int
}

func newSandwich(kind SEType) func(string) (Estimator, error) {
	return func(string) (Estimator, error) {
		return &sandwich{leastSquares: leastSquares{rule: divisor.Unbiased}, kind: kind}, nil
	}
}

func newClustered(column string) (Estimator, error) {
	if column == "" {
		return nil, errors.New(`estimator "cluster:" needs the column that holds the clusters, as in cluster:school`)
	}
	squares := leastSquares{rule: divisor.Unbiased}
	return &sandwich{leastSquares: squares, clustered: true, numbers: map[float64]int{}}, nil
}

func (e *sandwich) Fit(d Data) (Estimate, error) {
	estimate, err := e.leastSquares.Fit(d)
	if err == nil && e.clustered && len(d.Clusters) == 0 {
		return Estimate{}, errors.New("cluster errors need the cluster of each observation, and these data have none")
	}
	if err != nil || estimate.SE == nil {
		return estimate, err
	}
	var residuals []float64
	e.tangent, residuals, err = e.linearised()
	if err != nil {
		return Estimate{}, notConverged(err)
	}
	e.scaled, e.influence = append(e.scaled[:0], residuals...), basis.Sized(e.influence, len(residuals))
	if e.clustered {
		if err := e.scaleByCluster(d.Clusters); err != nil {
			return Estimate{}, err
		}
		estimate.DF = float64(len(e.sums) - 1)
	} else {
		e.scaleByLeverage()
	}
	for j, row := range e.tangent.ToUser {
		estimate.SE[j] = e.deviation(row)
	}
	if basis.FirstNonFinite(estimate.SE) >= 0 { // from a leverage of 1, or a single cluster
		estimate.SE, estimate.DF = nil, 0
	}
	return estimate, nil
}

func (e *sandwich) scaleByLeverage() {
	n, p := e.tangent.N, e.tangent.P
	for i := range e.scaled {
		leverage := 0.0
		for _, q := range e.tangent.Q {
			leverage += q[i] * q[i]
		}
		e.scaled[i] *= math.Sqrt(e.kind.weight(leverage, n, n-p))
	}
}

func (e *sandwich) scaleByCluster(clusters []float64) error {
	if err := checkColumn("the cluster", clusters, len(e.scaled)); err != nil {
		return err
	}
	clear(e.numbers)
	e.cluster = basis.Sized(e.cluster, len(clusters))
	for i, name := range clusters {
		number, met := e.numbers[name]
		if !met {
			number = len(e.numbers)
			e.numbers[name] = number
		}
		e.cluster[i] = number
	}
	e.sums = basis.Sized(e.sums, len(e.numbers))
	n := e.tangent.N
	floats.Scale(math.Sqrt(clusterCorrection(len(e.sums), n, n-e.tangent.P)), e.scaled)
	return nil
}

// deviation returns the standard error of a combination of the fit's coordinates
// in the orthonormal basis. As a sum of squares, it cannot cancel.
func (e *sandwich) deviation(combination []float64) float64 {
	clear(e.influence)
	for k, q := range e.tangent.Q {
		floats.AddScaled(e.influence, combination[k], q)
	}
	floats.Mul(e.influence, e.scaled)
	if !e.clustered {
		return floats.Norm(e.influence, 2)
	}
	clear(e.sums)
	for i, share := range e.influence {
		e.sums[e.cluster[i]] += share
	}
	return floats.Norm(e.sums, 2)
}

func (e *sandwich) CombinedSE(factors []float64) float64 {
	return e.deviation(e.combination.of(e.tangent, factors))
}
