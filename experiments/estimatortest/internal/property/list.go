package property

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/cases"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

type request = standard.Request

// Repeat is the Target of the property that sends the same request again.
const Repeat = "repeat"

// Of returns the properties that hold for a plan's estimator.
func Of(p *cases.Plan) (list []Property) {
	if p.Expect == standard.Valid {
		return nil
	}
	add := func(applies bool, check, target, broken string, apply func(request, []float64) *Change) {
		if applies {
			list = append(list, Property{check, target, broken, apply})
		}
	}
	additive := p.Family == nil
	add(true, "order of rows is irrelevant", "order",
		"your answer depends on the order of the rows", reorderRows)
	add(additive, "shifting y shifts w0", "shift",
		"adding a constant to y does more than add it to w0", shiftY)
	add(additive, "scaling y up scales the fit", "scale_up",
		"multiplying y by −1000 does not scale your answer to match", scaleY(-1000))
	add(additive, "scaling y down scales the fit", "scale_down",
		"dividing y by 1000 does not scale your answer to match", scaleY(0.001))
	add(true, "shifting x keeps the curve", "shift_x",
		"adding a constant to x changes the fitted curve", shiftX)
	add(true, "rescaling x keeps the curve", "scale_x",
		"the fitted curve depends on the units of x", scaleX)
	add(p.Matrix, "reordering columns reorders w", "order_columns",
		"reordering the columns does more than reorder w", reorderColumns)
	add(p.Weights, "a factor in the weights changes no w or se", "scale_weights",
		"multiplying all weights by one factor does more than multiply β by it", scaleWeights)
	add(p.Weights, "a whole weight is as repeated rows, for w", "whole_weights",
		"a whole weight does not give the w of so many copies of its row", repeatByWeight)
	add(p.Weights, "a row of weight 0 does not count", "zero_weights",
		"leaving out the rows of weight 0 changes your answer", dropUncounted)
	add(p.SEType == standard.Cluster, "names of clusters are irrelevant", "rename_clusters",
		"your answer depends on the numbers that name the clusters", renameClusters)
	add(p.Expect == standard.Logistic, "swapping 0 and 1 negates w", "swap_classes",
		"swapping 0 and 1 in y does more than negate w", swapClasses)
	add(!additive, "each row twice divides se by √2", "double_rows",
		"sending each row twice does more than divide the standard errors by √2", doubleRows)
	// Without noise the t likelihood has no maximum.
	add(additive && p.Nu == 0, "noise-free data give the true w", "noise_free",
		"data without noise do not give the true w, with β = 0", removeNoise)
	add(true, "the same data, the same answer", Repeat,
		"the same request twice gets different answers", func(r request, _ []float64) *Change {
			return &Change{Request: r}
		})
	return list
}

// reorderRows deals the odd places out forwards and the even ones backwards,
// which changes both ends and all neighbours.
func reorderRows(r request, _ []float64) *Change {
	order := make([]int, len(r.Y))
	for i := range order {
		if i%2 == 1 {
			order[i/2] = i
		} else {
			order[len(order)-1-i/2] = i
		}
	}
	return &Change{Request: standard.Pick(r, order)}
}

func shiftY(r request, _ []float64) *Change {
	if !standard.HasIntercept(r) {
		return nil
	}
	offset := -2 * floats.Norm(r.Y, math.Inf(1))
	r.Y = standard.Mapped(r.Y, func(y float64) float64 { return y + offset })
	return &Change{Request: r, offset: offset}
}

func scaleY(factor float64) func(request, []float64) *Change {
	return func(r request, _ []float64) *Change {
		r.Y = standard.Mapped(r.Y, func(y float64) float64 { return factor * y })
		return &Change{Request: r, factor: factor}
	}
}

func identity(p int) *mat.Dense {
	return mat.DenseCopyOf(mat.NewDiagDense(p, slices.Repeat([]float64{1}, p)))
}

// shiftX moves the origin to one SD above the mean, which keeps the design about as well conditioned.
func shiftX(r request, _ []float64) *Change {
	if !standard.HasIntercept(r) {
		return nil
	}
	origins := standard.Mapped(standard.Columns(r), func(column []float64) float64 {
		mean, sd := stat.PopMeanStdDev(column, nil)
		return mean + sd
	})
	mix := identity(r.P())
	for k := 1; k < r.P(); k++ {
		if r.Matrix != nil {
			mix.Set(0, k, origins[k-1])
			continue
		}
		for j := range k { // the binomial theorem
			mix.Set(j, k, combin.GeneralizedBinomial(float64(k), float64(j))*math.Pow(origins[0], float64(k-j)))
		}
	}
	return &Change{Request: standard.MapColumns(r, func(j int, v float64) float64 { return v - origins[j] }), mix: mix}
}

// scaleX changes the highest power, or each column, about a hundredfold: up or down, by turns.
func scaleX(r request, _ []float64) *Change {
	factors := []float64{-100, 0.03, 7, 0.5}
	factor := func(j int) float64 { return factors[(j+len(r.Y))%len(factors)] }
	if r.Matrix == nil {
		factors = []float64{-math.Pow(100, 1/float64(max(r.Degree, 1))), math.Pow(0.01, 1/float64(max(r.Degree, 1)))}
	}
	mix, first := identity(r.P()), r.P()-len(standard.Columns(r))
	for k := range r.P() {
		if r.Matrix == nil {
			mix.Set(k, k, math.Pow(factor(0), -float64(k)))
		} else if k >= first {
			mix.Set(k, k, 1/factor(k-first))
		}
	}
	return &Change{Request: standard.MapColumns(r, func(j int, v float64) float64 { return v * factor(j) }), mix: mix}
}

// reorderColumns moves the first column to the end.
func reorderColumns(r request, _ []float64) *Change {
	columns := len(r.Matrix[0])
	if columns < 2 {
		return nil
	}
	rotate := func(row []float64) []float64 { return slices.Concat(row[1:], row[:1]) }
	r.Matrix, r.New = standard.Mapped(r.Matrix, rotate), standard.Mapped(r.New, rotate)
	mix, first := identity(r.P()), r.P()-columns
	for j := range columns {
		mix.Set(first+j, first+j, 0)
		mix.Set(first+j, first+(j+1)%columns, 1)
	}
	return &Change{Request: r, mix: mix}
}

func scaleWeights(r request, _ []float64) *Change {
	const factor = 37.5
	r.Weights = standard.Mapped(r.Weights, func(weight float64) float64 { return factor * weight })
	return &Change{Request: r, sdFactor: math.Sqrt(factor)}
}

func repeatByWeight(r request, _ []float64) *Change {
	const mostCopies = 10
	var rows []int
	for i, weight := range r.Weights {
		if weight != math.Trunc(weight) || weight > mostCopies {
			return nil
		}
		rows = append(rows, slices.Repeat([]int{i}, int(weight))...)
	}
	r = standard.Pick(r, rows)
	r.Weights = slices.Repeat([]float64{1}, len(rows))
	return &Change{Request: r, onlyW: true}
}

func dropUncounted(r request, _ []float64) *Change {
	if !slices.Contains(r.Weights, 0) {
		return nil
	}
	return &Change{Request: standard.Counted(r)}
}

func renameClusters(r request, _ []float64) *Change {
	last := slices.Max(r.Cluster)
	r.Cluster = standard.Mapped(r.Cluster, func(name int) int { return 3*(last-name) + 2 })
	return &Change{Request: r}
}

func swapClasses(r request, _ []float64) *Change {
	r.Y = standard.Mapped(r.Y, func(y float64) float64 { return 1 - y })
	return &Change{Request: r, factor: -1}
}

func doubleRows(r request, _ []float64) *Change {
	return &Change{Request: standard.Pick(r, slices.Repeat(standard.Indices(len(r.Y)), 2)), seFactor: 1 / math.Sqrt2}
}

func removeNoise(r request, w []float64) *Change {
	r.Y = standard.Curve(r, w)
	return &Change{Request: r, exact: w}
}
