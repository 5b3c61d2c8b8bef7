package standard

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/sim/fit"
)

// quantilePrecision allows for the t distributions of other libraries.
const quantilePrecision = 1e-7

func (s *Standard) judgePredicted(t *Trial) {
	t.Given[Predicted] = len(t.Got.Predicted) > 0
	for k, v := range t.Got.Predicted {
		t.Wrong[Predicted] = t.Wrong[Predicted] || !(math.Abs(v-t.Want.Predicted[k]) <= t.TolPredicted(k))
	}
}

// roundDF takes the rounding error out of a df that was computed, as n less the trace of the hat matrix is.
func (t *Trial) roundDF() {
	whole := math.Round(t.Got.DF)
	if math.Abs(t.Got.DF-whole) <= min(t.errorPrecision*float64(t.N()), 0.01) {
		t.Got.DF = whole
	}
}

// judgeErrors judges the standard errors, and the limits that rest on them.
func (s *Standard) judgeErrors(t *Trial) {
	for _, part := range []Part{SE, DF, Interval, PredictedSE, Prediction} {
		t.Given[part] = len(part.Of(t.Got)) > 0
	}
	differ := func(got, want, variance []float64) bool {
		return slices.ContainsFunc(Indices(len(got)), func(j int) bool {
			return !(math.Abs(got[j]-want[j]) <= t.TolError(want[j], variance[j]))
		})
	}
	t.Wrong[SE] = differ(t.Got.SE, t.Want.SE, t.Variance)
	t.Wrong[PredictedSE] = differ(t.Got.PredictedSE, t.Want.PredictedSE, t.NewVariance)
	// With clusters, n − p is in wide use too.
	t.Wrong[DF] = t.Given[DF] && t.Got.DF != t.Want.DF && t.Got.DF != float64(t.N()-t.P())
	if t.Given[Interval] {
		t.Form = s.judgeLimits(t, Interval)
		t.Want.Lower, t.Want.Upper = s.limits(t, Interval, t.Form)
	}
	if t.Given[Prediction] {
		t.PredictionForm = s.judgeLimits(t, Prediction)
		t.Want.PredictionLower, t.Want.PredictionUpper = s.limits(t, Prediction, t.PredictionForm)
	}
}

// Forms lists the intervals that are right, the usual one first. Where none is exact
// both z and t are in use. Beside the MLE of β, the exact limits are no fault.
func (s *Standard) Forms(t *Trial) []IntervalForm {
	divisor, m := s.Divisor(t.N(), t.P()), float64(t.N()-t.P())
	switch {
	case s.SEType != "":
		return []IntervalForm{{divisor, t.Want.DF}, {divisor, m}, {divisor, 0}}
	case s.Family != nil:
		return []IntervalForm{{divisor, 0}, {divisor, m}}
	case s.Expect == MLE:
		return []IntervalForm{{divisor, 0}, {divisor, m}, {m, m}}
	}
	return []IntervalForm{{m, m}}
}

// Centres returns what the limits of a part lie around, and their standard errors.
func (t *Trial) Centres(part Part) (centres, errors []float64) {
	if part == Interval {
		return t.Want.W, t.Want.SE
	}
	return t.Want.Predicted, Mapped(t.Want.PredictedSE, func(se float64) float64 {
		return math.Sqrt(se*se + *t.Want.Beta)
	})
}

// Multiple returns how many of the expected standard errors a form reaches to each side.
func (s *Standard) Multiple(t *Trial, form IntervalForm) float64 {
	return s.CriticalValue(t.Data.Level, form.DF) * math.Sqrt(s.Divisor(t.N(), t.P())/form.Divisor)
}

func (s *Standard) limits(t *Trial, part Part, form IntervalForm) (lower, upper []float64) {
	centres, errors := t.Centres(part)
	multiple := s.Multiple(t, form)
	for j, se := range errors {
		lower, upper = append(lower, centres[j]-multiple*se), append(upper, centres[j]+multiple*se)
	}
	return lower, upper
}

// judgeLimits returns the form of the reply's limits, or if they are wrong the usual one.
func (s *Standard) judgeLimits(t *Trial, part Part) IntervalForm {
	forms := s.Forms(t)
	// Where the noise is tiny several forms match, so the nearest is the one meant.
	meant, nearest := forms[0], math.Inf(1)
	for _, form := range forms {
		if miss := s.limitsMiss(t, part, form); miss <= 1 && miss < nearest {
			meant, nearest = form, miss
		}
	}
	t.Wrong[part] = nearest > 1
	return meant
}

// limitsMiss returns the largest error of a limit, in units of its tolerance.
func (s *Standard) limitsMiss(t *Trial, part Part, form IntervalForm) (miss float64) {
	centres, errors := t.Centres(part)
	got, multiple := part.Of(t.Got), s.Multiple(t, form)
	for j, se := range errors {
		tol := multiple*quantilePrecision*se + math.SmallestNonzeroFloat64
		switch {
		case part == Prediction:
			tol += t.TolPredicted(j) + multiple*t.TolError(se, 1+t.NewVariance[j])
		case s.Family != nil: // a w that reaches the likelihood is off by the root of that
			tol += math.Abs(t.Got.W[j]-centres[j]) + t.Precision*math.Abs(centres[j]) + multiple*t.TolError(se, 0)
		default:
			tol += t.TolCoefficient(j) + multiple*t.TolError(se, t.Variance[j])
		}
		lower, upper := got[j]-(centres[j]-multiple*se), got[len(errors)+j]-(centres[j]+multiple*se)
		miss = max(miss, math.Abs(lower)/tol, math.Abs(upper)/tol)
	}
	return miss
}

// CriticalValue is [fit.CriticalValue], which is slow, with a memory.
func (s *Standard) CriticalValue(level, df float64) float64 {
	key := [2]float64{level, df}
	if _, ok := s.critical[key]; !ok {
		s.critical[key] = fit.CriticalValue(level, df)
	}
	return s.critical[key]
}

// Statistics returns w/se, by the reply's own standard errors if it has any.
func (t *Trial) Statistics() []float64 {
	se := t.Got.SE
	if len(se) == 0 {
		se = t.Want.SE
	}
	return Mapped(Indices(len(se)), func(j int) float64 { return t.Got.W[j] / se[j] })
}

// judgePValues holds them to the reply's own w, se and df, so that it applies to
// any method, and a fault in those is not counted twice.
func (s *Standard) judgePValues(t *Trial) {
	hasOwn := len(t.Got.SE) > 0
	if len(t.Got.PValues) == 0 || t.NoiseFree || t.N() == t.P() || !hasOwn && (t.Want.SE == nil || s.Expect == Valid) {
		return
	}
	t.Given[PValue] = true
	want, miss := s.comparePValues(t, 1)
	if s.Expect == MLE && s.SEType == "" && t.Got.DF != 0 {
		// The exact test is no fault beside the MLE of β, as the exact limits are none.
		exact, exactMiss := s.comparePValues(t, math.Sqrt(float64(t.N()-t.P())/float64(t.N())))
		if exactMiss <= 1 && exactMiss < miss {
			want, miss = exact, exactMiss
			t.ExactTest = true
		}
	}
	t.Want.PValues, t.Wrong[PValue] = want, miss > 1
}

// comparePValues returns those of the statistics times a factor, and the largest
// error of the reply's, in units of its tolerance.
func (s *Standard) comparePValues(t *Trial, factor float64) (want []float64, miss float64) {
	for j, statistic := range t.Statistics() {
		// The slope of a p-value in the logarithm of its statistic is below 1.
		tol := 2*s.precision + 1e-12
		if len(t.Got.SE) == 0 {
			tol += t.TolError(t.Want.SE[j], t.Variance[j]) / t.Want.SE[j]
		}
		p := dist.PValue(factor*statistic, t.Got.DF)
		want = append(want, p)
		// A statistic of 0/0 has no p-value to miss, and max would keep its NaN.
		if off := math.Abs(t.Got.PValues[j]-p) / (tol + quantilePrecision*p); off > miss {
			miss = off
		}
	}
	return want, miss
}

// Groups numbers the cluster of each row from 0. Without clusters, each row is one.
func Groups(r Request) (groups []int, count int) {
	if r.Cluster == nil {
		return Indices(len(r.Y)), len(r.Y)
	}
	names := slices.Compact(slices.Sorted(slices.Values(r.Cluster)))
	return Mapped(r.Cluster, func(name int) int {
		place, _ := slices.BinarySearch(names, name)
		return place
	}), len(names)
}

// Correction returns what a type of sandwich multiplies a squared residual by.
func Correction(kind fit.SEType, leverage float64, n, p, clusters int) float64 {
	switch kind {
	case fit.HC1:
		return float64(n) / float64(n-p)
	case fit.HC2:
		return 1 / (1 - leverage)
	case fit.HC3:
		return 1 / ((1 - leverage) * (1 - leverage))
	case Cluster:
		return float64(clusters) / float64(clusters-1) * float64(n-1) / float64(n-p)
	}
	return 1
}
