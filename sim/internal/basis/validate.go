package basis

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// MaxDegree is the highest degree of polynomial that is factored.
const MaxDegree = 30

// A PredictorError is a fault in one of the further predictors of a design.
type PredictorError struct {
	// Index is the predictor's place among them, from 0. The message counts x as predictor 1.
	Index int

	fault string
}

func (e *PredictorError) Error() string { return fmt.Sprintf("predictor %d %s", e.Index+2, e.fault) }

// DependentPredictor is the error for a further predictor that adds nothing to the design.
func DependentPredictor(index int) error {
	return &PredictorError{index, "is constant or a combination of the terms before it; leave it out"}
}

// CrowdedX is the error for x whose powers cannot be told apart.
func CrowdedX(degree int) error {
	return fmt.Errorf("the x values lie too close together, for their range, to fit degree %d; lower the degree",
		degree)
}

// Check refuses, as New would, a design that is malformed or too small, without factoring it.
func Check(x []float64, degree int, moreX [][]float64, noIntercept bool) error {
	n, p := len(x), Columns(degree, len(moreX), noIntercept)
	switch {
	case degree < 0 || degree > MaxDegree:
		return fmt.Errorf("the degree must be from 0 to %d, not %d", MaxDegree, degree)
	case p == 0:
		return errors.New("degree 0 without an intercept leaves nothing to fit; raise the degree or keep the intercept")
	case n == 0:
		return errors.New("there are no observations to fit")
	case n < p:
		return fmt.Errorf("%d coefficients need at least %d observations, and there %s; "+
			"add data or lower the degree", p, p, thereAre(n))
	}
	if i := FirstNonFinite(x); i >= 0 {
		return fmt.Errorf("x is %v at observation %d; every value must be finite", x[i], i+1)
	}
	for k, column := range moreX {
		if len(column) != n {
			return &PredictorError{k, fmt.Sprintf("has %d values and x has %d; they must match", len(column), n)}
		}
		if i := FirstNonFinite(column); i >= 0 {
			return &PredictorError{k, fmt.Sprintf("is %v at observation %d; every value must be finite",
				column[i], i+1)}
		}
	}
	return checkDistinct(x, p-len(moreX), noIntercept)
}

// checkDistinct checks that x can tell so many powers apart. Without an
// intercept every power vanishes at 0, so that value does not count.
func checkDistinct(x []float64, powers int, noIntercept bool) error {
	seen := make([]float64, 0, MaxDegree+1)
	for _, v := range x {
		if len(seen) == powers {
			break
		}
		if (v != 0 || !noIntercept) && !slices.Contains(seen, v) {
			seen = append(seen, v)
		}
	}
	switch {
	case len(seen) == powers:
		return nil
	case noIntercept && len(seen) == 0:
		return errors.New("every x is 0, so without an intercept there is nothing to fit; keep the intercept")
	}
	kind := "x"
	if noIntercept {
		kind = "x other than 0"
	}
	return fmt.Errorf("%d coefficients need %d distinct %s, and there %s; add other x values or lower the degree",
		powers, powers, kind, thereAre(len(seen)))
}

func thereAre(count int) string {
	if count == 1 {
		return "is 1"
	}
	return fmt.Sprintf("are %d", count)
}

// FirstNonFinite returns the index of the first NaN or infinity in v, or −1.
func FirstNonFinite(v []float64) int {
	if vec.Finite(v) {
		return -1
	}
	return slices.IndexFunc(v, func(vi float64) bool { return !(math.Abs(vi) <= math.MaxFloat64) })
}
