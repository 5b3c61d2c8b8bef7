package outside_test

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim/fit"
)

// A fault is one mistake that a solver can be told to make. The solver and its faults
// were written from the manual, without sight of the code that diagnoses them.
type fault int

const (
	_ fault = iota // none

	weightsIgnored
	weightsSquared
	weightsAsCounts
	clustersIgnored
	intervalWithoutNoise
	intervalWithoutCovariances
	intervalAddsSDs
	oneSidedP
	upperTailP
	normalP
	pWithDFOfN
	pWithDFOfNLess1
	dfOfNLess1

	// The battery has no name for these.
	weightsCapped
	weightsPlusOne
	weightsReversed
	leverageCubed
	leverageWithoutWeights
	clustersMergedInPairs
	covariancesHalved
	pByLogistic
	pByBonferroni
)

// A solver is weighted least squares by QR, with β from RSS/(n−p).
type solver struct {
	seType fit.SEType // empty for classical standard errors
	fault  fault
}

// A row is one observation of a weight above 0, multiplied by the root of that weight.
type row struct {
	x       *mat.VecDense
	y       float64
	weight  float64
	cluster int
}

func (s solver) fit(q estimatortest.Request) (estimatortest.Reply, error) {
	rows := s.rows(q)
	p := q.P()
	x := mat.NewDense(len(rows), p, nil)
	y := mat.NewVecDense(len(rows), nil)
	n := 0.0
	for i, r := range rows {
		x.SetRow(i, r.x.RawVector().Data)
		y.SetVec(i, r.y)
		if s.fault == weightsAsCounts {
			n += r.weight
		} else {
			n++
		}
	}
	var qr mat.QR
	qr.Factorize(x)
	var w mat.VecDense
	if err := qr.SolveVecTo(&w, false, y); err != nil {
		return estimatortest.Reply{}, err
	}
	var r, root mat.Dense // root is R⁻¹, and times its transpose it is (XᵀX)⁻¹
	qr.RTo(&r)
	if err := root.Inverse(r.Slice(0, p, 0, p)); err != nil {
		return estimatortest.Reply{}, err
	}

	rss := 0.0
	for i := range rows {
		rows[i].y -= mat.Dot(rows[i].x, &w) // now the residual
		rss += rows[i].y * rows[i].y
	}
	df := n - float64(p)
	beta := rss / df
	var covariance mat.Dense
	if s.seType == "" {
		covariance.Mul(&root, root.T())
		covariance.Scale(beta, &covariance)
	} else {
		covariance, df = s.sandwich(rows, &root)
	}
	if s.fault == dfOfNLess1 {
		df = n - 1
	}

	reply := estimatortest.Reply{W: w.RawVector().Data, Beta: &beta, DF: df}
	for j, estimate := range reply.W {
		se := math.Sqrt(covariance.At(j, j))
		reply.SE = append(reply.SE, se)
		reply.PValues = append(reply.PValues, s.pValue(estimate/se, df, n, p))
	}
	s.predict(q, &covariance, &reply)
	return reply, nil
}

func design(values []float64, intercept bool) *mat.VecDense {
	var x []float64
	if intercept {
		x = append(x, 1)
	}
	x = append(x, values...)
	return mat.NewVecDense(len(x), x)
}

func (s solver) rows(q estimatortest.Request) []row {
	var rows []row
	for i, values := range q.Matrix {
		weight := s.weight(q.Weights, i)
		if weight == 0 {
			continue
		}
		r := row{x: design(values, q.Intercept), y: q.Y[i] * math.Sqrt(weight), weight: weight, cluster: i}
		r.x.ScaleVec(math.Sqrt(weight), r.x)
		if q.Cluster != nil && s.fault != clustersIgnored {
			r.cluster = q.Cluster[i]
		}
		if s.fault == clustersMergedInPairs {
			r.cluster /= 2
		}
		rows = append(rows, r)
	}
	return rows
}

func (s solver) weight(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	switch s.fault {
	case weightsIgnored:
		return 1
	case weightsSquared:
		return weights[i] * weights[i]
	case weightsCapped:
		return min(weights[i], 2)
	case weightsPlusOne:
		return weights[i] + 1
	case weightsReversed:
		return weights[len(weights)-1-i]
	}
	return weights[i]
}

// sandwich gives the covariance of w and its degrees of freedom, from rows that hold
// residuals and from R⁻¹. Without clusters, each row is a cluster of its own.
func (s solver) sandwich(rows []row, root *mat.Dense) (mat.Dense, float64) {
	p, _ := root.Dims()
	n := float64(len(rows))
	df := n - float64(p)
	index := map[int]int{}
	for _, r := range rows {
		if _, seen := index[r.cluster]; !seen {
			index[r.cluster] = len(index)
		}
	}
	influences := mat.NewDense(len(index), p, nil)
	for _, r := range rows {
		var rotated, influence mat.VecDense
		rotated.MulVec(root.T(), r.x)
		influence.MulVec(root, &rotated)
		leverage := mat.Dot(&rotated, &rotated)
		if s.fault == leverageWithoutWeights {
			leverage /= max(r.weight, 1)
		}
		residual := r.y / math.Pow(1-leverage, s.leveragePower()/2)
		sum := influences.RowView(index[r.cluster]).(*mat.VecDense)
		sum.AddScaledVec(sum, residual, &influence)
	}
	var covariance mat.Dense
	covariance.Mul(influences.T(), influences)
	switch s.seType {
	case fit.HC1:
		covariance.Scale(n/df, &covariance)
	case fit.Clustered:
		groups := float64(len(index))
		covariance.Scale(groups/(groups-1)*(n-1)/df, &covariance)
		df = groups - 1
	}
	return covariance, df
}

// leveragePower is the power of 1 − h that divides a squared residual.
func (s solver) leveragePower() float64 {
	switch {
	case s.fault == leverageCubed:
		return 3
	case s.seType == fit.HC3:
		return 2
	case s.seType == fit.HC2:
		return 1
	}
	return 0
}

func student(df float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: df} }

func (s solver) pValue(t, df, n float64, p int) float64 {
	if math.IsNaN(t) || df <= 0 {
		return math.NaN()
	}
	size := math.Abs(t)
	switch s.fault {
	case oneSidedP:
		return student(df).Survival(size)
	case upperTailP:
		return student(df).Survival(t)
	case normalP:
		return 2 * distuv.UnitNormal.Survival(size)
	case pWithDFOfN:
		return 2 * student(n).Survival(size)
	case pWithDFOfNLess1:
		return 2 * student(n-1).Survival(size)
	case pByLogistic:
		return 2 / (1 + math.Exp(1.7*size))
	case pByBonferroni:
		return min(1, float64(p)*2*student(df).Survival(size))
	}
	return 2 * student(df).Survival(size)
}

func (s solver) predict(q estimatortest.Request, covariance *mat.Dense, reply *estimatortest.Reply) {
	if q.New == nil || reply.DF <= 0 {
		return
	}
	quantile := student(reply.DF).Quantile((1 + q.Level) / 2)
	for _, values := range q.New {
		x := design(values, q.Intercept)
		mean := mat.Dot(x, mat.NewVecDense(len(reply.W), reply.W))
		variance := mat.Inner(x, covariance, x)
		diagonal := 0.0
		for j := range x.Len() {
			diagonal += x.AtVec(j) * x.AtVec(j) * covariance.At(j, j)
		}
		spread := math.Sqrt(variance + *reply.Beta)
		switch s.fault {
		case intervalWithoutNoise:
			spread = math.Sqrt(variance)
		case intervalWithoutCovariances:
			spread = math.Sqrt(diagonal + *reply.Beta)
		case covariancesHalved:
			spread = math.Sqrt((variance+diagonal)/2 + *reply.Beta)
		case intervalAddsSDs:
			spread = math.Sqrt(variance) + math.Sqrt(*reply.Beta)
		}
		reply.Predicted = append(reply.Predicted, mean)
		reply.PredictedSE = append(reply.PredictedSE, math.Sqrt(variance))
		reply.PredictionLower = append(reply.PredictionLower, mean-quantile*spread)
		reply.PredictionUpper = append(reply.PredictionUpper, mean+quantile*spread)
	}
}
