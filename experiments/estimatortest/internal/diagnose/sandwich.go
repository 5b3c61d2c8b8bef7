package diagnose

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim/fit"
)

func typeName(kind fit.SEType) string {
	switch kind {
	case "":
		return "classical"
	case standard.Cluster:
		return "CR1"
	}
	return strings.ToUpper(string(kind))
}

// otherSEType looks for the right answer under another type of standard error.
func otherSEType(q inquiry) string {
	for _, kind := range []fit.SEType{"", fit.HC0, fit.HC1, fit.HC2, fit.HC3} {
		expects := []string{q.Expect}
		if kind == "" && q.SEType != "" {
			expects = []string{standard.Unbiased, standard.MLE}
		}
		for _, expect := range expects {
			other, err := standard.New(standard.Settings{Expect: expect, SEType: kind, Digits: q.Digits})
			if err != nil || kind == q.SEType {
				continue
			}
			if q.predicts(func(t *trial) []float64 { return q.part.Of(other.Expected(t.Data)) }) {
				return q.describeType(kind)
			}
		}
	}
	return ""
}

func (q inquiry) describeType(kind fit.SEType) string {
	found := q.subject() + " " + typeName(kind) + " ones"
	switch {
	case q.SEType == standard.Cluster:
		return found + ", so the clusters are ignored; expected CR1"
	case q.SEType == "":
		return fmt.Sprintf("%s, a robust (sandwich) type that %s %s checks; expected those from β·(XᵀX)⁻¹",
			found, q.names.SEType, kind)
	case kind == "":
		return found + ", with no sandwich; expected " + typeName(q.SEType)
	}
	return fmt.Sprintf("%s; expected %s (if you mean it, use %s %s)", found, typeName(q.SEType), q.names.SEType, kind)
}

// A sandwich is one way to put such errors together.
type sandwich struct {
	// factor multiplies the squared term of row i, given the leverages and the number of groups.
	factor func(t *trial, i int, leverages []float64, groups int) float64
	// groups, if set, takes the place of the clusters.
	groups func(*trial) ([]int, int)
}

func (s sandwich) errors(t *trial) []float64 {
	groups, count := standard.Groups(t.Data)
	if s.groups != nil {
		groups, count = s.groups(t)
	}
	r, leverages := t.Residuals(t.Want.W), t.Leverages()
	return standard.Mapped(standard.Indices(t.P()), func(j int) float64 {
		sums := make([]float64, count)
		for i, g := range groups {
			sums[g] += t.Influence().At(j, i) * r[i] * math.Sqrt(s.factor(t, i, leverages, count))
		}
		return floats.Norm(sums, 2)
	})
}

// runs starts a new group wherever the cluster changes.
func runs(t *trial) (groups []int, count int) {
	for i, name := range t.Data.Cluster {
		count += oneIf(i == 0 || name != t.Data.Cluster[i-1])
		groups = append(groups, count-1)
	}
	return groups, count
}

// otherSandwich looks for another factor or grouping in the expected sandwich.
func otherSandwich(q inquiry) string {
	if q.SEType == "" {
		return ""
	}
	right := func(t *trial, i int, leverages []float64, groups int) float64 {
		return standard.Correction(q.SEType, leverages[i], t.N(), t.P(), groups)
	}
	is := func(s sandwich) bool { return q.predicts(s.errors) }
	if q.SEType == standard.Cluster && is(sandwich{right, runs}) {
		return "your standard errors start a new cluster wherever its number changes; a cluster's rows may lie apart"
	}
	if text := q.otherFactor(); text != "" {
		return text
	}
	if q.wrong[0].Data.Weights == nil {
		return ""
	}
	for _, h := range []struct {
		text  string
		power float64
	}{
		{"has each weight once, as if the weights were counts of rows", -1},
		{"ignores the weights", -2},
	} {
		if is(sandwich{factor: func(t *trial, i int, leverages []float64, groups int) float64 {
			return right(t, i, leverages, groups) * math.Pow(t.Data.Weights[i], h.power)
		}}) {
			return "the middle of your sandwich " + h.text + "; expected (weight·residual)² there"
		}
	}
	return ""
}

// otherFactor tries the small-sample factors that are in use, and their near misses.
func (q inquiry) otherFactor() string {
	type size struct{ n, p, g float64 }
	type option struct {
		text string
		of   func(size) float64
	}
	options := []option{
		{"n/(n−1)", func(s size) float64 { return s.n / (s.n - 1) }},
		{"n/(n−p)", func(s size) float64 { return s.n / (s.n - s.p) }},
		{"n/(n−p+1)", func(s size) float64 { return s.n / (s.n - s.p + 1) }},
		{"n/(n−p−1)", func(s size) float64 { return s.n / (s.n - s.p - 1) }},
		{"(n−1)/(n−p)", func(s size) float64 { return (s.n - 1) / (s.n - s.p) }},
	}
	expected := typeName(q.SEType)
	if q.SEType == standard.Cluster {
		expected = "CR1, whose factor is G/(G−1)·(n−1)/(n−p) for G clusters"
		options = append(options, []option{
			{"1, which is CR0", func(size) float64 { return 1 }},
			{"G/(G−1)", func(s size) float64 { return s.g / (s.g - 1) }},
			{"G/(G−1)·n/(n−p)", func(s size) float64 { return s.g / (s.g - 1) * s.n / (s.n - s.p) }},
		}...)
	}
	for _, o := range options {
		if q.predicts(sandwich{factor: func(t *trial, _ int, _ []float64, groups int) float64 {
			return o.of(size{float64(t.N()), float64(t.P()), float64(groups)})
		}}.errors) {
			return "your sandwich has the factor " + o.text + "; expected " + expected
		}
	}
	return ""
}
