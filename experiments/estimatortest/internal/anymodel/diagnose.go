package anymodel

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim/trial"
)

// fewest is how many wrong replies it takes to name a cause.
const fewest = 5

// Explain says what is wrong with a part, given some trials that got it wrong.
func (s Standard) Explain(part standard.Part, wrong []*Trial) string {
	first := wrong[0]
	switch part {
	case standard.Fit:
		return "your estimator gave no estimate: " + first.Failure.Error()
	case standard.W:
		return s.explainParameters(wrong)
	case standard.Beta:
		return "your " + s.NoiseVariance + " is wrong: " + first.Miss[part]
	case standard.SE:
		if s.Expect == standard.Unbiased && mostly(wrong, (*Trial).hasErrorsOfTheMLE) {
			return "your standard errors come from RSS/n; expected RSS/(n−p)"
		}
		if first.Model.Law == "normal" && mostly(wrong, (*Trial).hasErrorsInProportion) {
			return "your standard errors have the right proportions but the wrong size: " + first.Miss[part] +
				". If your fit estimates an SD that the model takes as known, give the mean alone as the model"
		}
		return "your standard errors are wrong: " + first.Miss[part]
	}
	isHalved := func(e trial.Estimate) bool { return !(math.Abs(2*e.P()-PValue(e)) > 1e-4*PValue(e)+1e-12) }
	if mostly(wrong, func(t *Trial) bool { return all(t.Got, isHalved) }) {
		return "your p-values are one-sided, half of what they should be"
	}
	return "your p-values are wrong: " + first.Miss[part]
}

func all[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !holds(v) })
}

// mostly allows for one trial in ten that a search has spoilt.
func mostly(trials []*Trial, holds func(*Trial) bool) bool {
	allowed := len(trials) / 10
	return len(trials) >= fewest && all(trials, func(t *Trial) bool {
		if !holds(t) {
			allowed--
		}
		return allowed >= 0
	})
}

// reproduces reports whether a prediction is a hundred times nearer to a number than the right one is.
func reproduces(got, predicted, want float64) bool {
	return math.Abs(got-predicted) < 0.01*math.Abs(got-want)
}

func (s Standard) explainParameters(wrong []*Trial) string {
	if text := s.otherParameters(wrong); text != "" {
		return text
	}
	worst := slices.MaxFunc(wrong, func(a, b *Trial) int { return cmp.Compare(a.Shortfall, b.Shortfall) })
	size := fmt.Sprintf("its log-likelihood is %.3g below the highest, where %.3g is allowed",
		worst.Shortfall, s.Tolerance())
	if math.IsInf(worst.Shortfall, 0) {
		size = "its parameters give the data no chance"
	}
	var values []string
	for j, v := range worst.Values()[:min(len(worst.Got), 5)] {
		values = append(values, fmt.Sprintf("%s = %.6g for %.6g", worst.Model.Parameters[j], v, worst.Theta[j]))
	}
	size = fmt.Sprintf("for example %s, with %s", size, strings.Join(values, ", "))
	switch {
	case worst.fitter != nil && mostly(wrong, (*Trial).isFirth):
		return "your fit is Firth's bias-reduced estimate; expected the maximum of the likelihood"
	case all(wrong, s.isSummit):
		return "your fit stops at a lower maximum of the likelihood, so it needs a better start: " + size
	}
	return "your fit is not the maximum of the likelihood: " + size
}

// hasErrorsInProportion reports whether the reply's standard errors are one multiple of the right ones.
func (t *Trial) hasErrorsInProportion() bool {
	ratios := standard.Mapped(standard.Indices(len(t.SE)), func(j int) float64 {
		se, _ := t.Got[j].SE()
		return se / t.SE[j]
	})
	return slices.Max(ratios) <= (1+errorShare)*slices.Min(ratios)
}

// hasErrorsOfTheMLE reports whether the reply's standard errors lack the factor √(n/(n−p)).
func (t *Trial) hasErrorsOfTheMLE() bool {
	_, factor := Standard{}.errorFactors(t)
	return all(standard.Indices(len(t.SE)), func(j int) bool {
		se, _ := t.Got[j].SE()
		return reproduces(se, t.SE[j], factor*t.SE[j])
	})
}

func (t *Trial) isFirth() bool {
	firth, _, err := t.fit(t.Theta, true)
	return err == nil && t.apart(t.Values(), firth) < 0.01*t.apart(t.Values(), t.Theta)
}

// apart returns the distance of two sets of parameters, in standard errors.
func (t *Trial) apart(a, b []float64) (distance float64) {
	for j, se := range t.SE {
		distance = math.Hypot(distance, (a[j]-b[j])/se)
	}
	return distance
}

// isSummit reports whether the built-in search stays where the reply is.
func (s Standard) isSummit(t *Trial) bool {
	theta, _, err := t.fit(t.Values(), false)
	return err == nil && math.Abs(t.LogLikAt(theta)-(t.LogLik-t.Shortfall)) <= min(s.Tolerance(), 0.01*t.Shortfall)
}

// forms are those that one parameter takes in another's convention.
var forms = []struct {
	format string
	of     func(float64) float64
}{
	{"%s", func(v float64) float64 { return v }},
	{"1/%s", func(v float64) float64 { return 1 / v }},
	{"log(%s)", math.Log},
	{"−log(%s)", func(v float64) float64 { return -math.Log(v) }},
	{"log10(%s)", math.Log10},
	{"exp(%s)", math.Exp},
	{"%s²", func(v float64) float64 { return v * v }},
	{"√%s", math.Sqrt},
	{"−%s", func(v float64) float64 { return -v }},
	{"1 − %s", func(v float64) float64 { return 1 - v }},
}

// otherParameters looks for the right fit in another parametrisation, or with a factor in
// some parameters. Every parameter must be accounted for.
func (s Standard) otherParameters(wrong []*Trial) string {
	var found []string
	opening := "your fit is not the maximum of the likelihood: "
	for j, name := range wrong[0].Model.Parameters {
		isRight := func(t *Trial) bool {
			return math.Abs(t.Got[j].Value()-t.Theta[j]) <= math.Sqrt(2*s.Tolerance())*t.SE[j]
		}
		if mostly(wrong, isRight) {
			continue
		}
		if form := formOf(wrong, j); form != "" {
			opening = "your fit is in other parameters: "
			found = append(found, "your "+name+" is the model's "+form)
		} else if factor := factorOf(wrong, j); factor != "" {
			found = append(found, "your "+name+" is the maximum's times "+factor)
		} else {
			return ""
		}
	}
	if len(found) == 0 {
		return ""
	}
	return opening + strings.Join(found, ", and ")
}

// predicts reports whether a rule gives the reply's parameter j.
func predicts(wrong []*Trial, j int, rule func(*Trial) float64) bool {
	return mostly(wrong, func(t *Trial) bool {
		// The prediction must also follow the parameter from trial to trial.
		got, predicted := t.Got[j].Value(), rule(t)
		return reproduces(got, predicted, t.Theta[j]) && math.Abs(got-predicted) <= 1e-3*math.Abs(got)
	})
}

// formOf returns the reply's parameter j as a formula in the right ones, or "".
func formOf(wrong []*Trial, j int) string {
	names := wrong[0].Model.Parameters
	for _, k := range append([]int{j}, standard.Indices(len(names))...) {
		for _, form := range forms {
			if predicts(wrong, j, func(t *Trial) float64 { return form.of(t.Theta[k]) }) {
				return fmt.Sprintf(form.format, names[k])
			}
		}
	}
	return ""
}

// corrections are what an SD, a variance and a rate are multiplied by when a divisor m stands for n.
var corrections = []struct {
	format string
	power  float64 // of n/m
}{{"√(n/%s)", 0.5}, {"n/%s", 1}, {"%s/n", -1}}

// factorOf returns what the reply's parameter j is the right one times, or "".
func factorOf(wrong []*Trial, j int) string {
	for less := 1; less <= len(wrong[0].Theta); less++ {
		for _, c := range corrections {
			if predicts(wrong, j, func(t *Trial) float64 {
				return t.Theta[j] * math.Pow(float64(t.N())/float64(t.N()-less), c.power)
			}) {
				return fmt.Sprintf(c.format, fmt.Sprintf("(n−%d)", less))
			}
		}
	}
	ratios := standard.Mapped(wrong, func(t *Trial) float64 { return t.Got[j].Value() / t.Theta[j] })
	slices.Sort(ratios)
	factor := ratios[len(ratios)/2]
	isStuck := mostly(wrong, func(t *Trial) bool { return t.Got[j].Value() == wrong[0].Got[j].Value() })
	if !isStuck && predicts(wrong, j, func(t *Trial) float64 { return factor * t.Theta[j] }) {
		return fmt.Sprintf("%.4g", factor)
	}
	return ""
}
