package report_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"gonum.org/v1/gonum/stat/distuv"
)

// A page is the sentences of a report, to be read against its rows. The rules
// here share no code with the layouts.
type page struct {
	r                *experiments.Result
	findings, reason string
}

// A rule knows one form of sentence, and says whether it is true. It gets the
// groups of its pattern. A sentence that no rule knows is a fault.
type rule struct {
	name    string
	pattern *regexp.Regexp
	holds   func(p page, groups []string) bool
}

func newRule(name, pattern string, holds func(page, []string) bool) rule {
	return rule{name, regexp.MustCompile("^" + pattern + `\.$`), holds}
}

var rules = []rule{
	newRule("no claim", `(?:A pass means .*|No conclusion is drawn .*|There are too few trials .*|The footnotes name .*|`+
		`If the change is meant, .*)`, func(page, []string) bool { return true }),
	newRule("bias", `On average, (.*)`, page.biases),
	newRule("grid bias", `The relative bias in β of (.*)`, page.gridBiases),
	newRule("smallest", `(?:The|Among (.*), the) smallest (typical|median) .* is that of (.*)`, page.smallest),
	newRule("as precise", `For w, (.*) is as precise as (.*)`, page.asPrecise),
	newRule("precise", `For w, (.*) is (more|less) precise than (.*), by .*, and has the (\w+) RMSE`, page.precise),
	newRule("error", `Beside that of (.*), the (RMSE|median absolute error) of (.*?) is (.*)`, page.errorOfW),
	newRule("spreads less", `It spreads less, but .*`, func(p page, _ []string) bool {
		return slices.ContainsFunc(p.rows("", "w", result.RelativePrecision), func(r row) bool { return r.Value > 0 })
	}),
	newRule("flattered", `Despite its relative precision, (.*) has a larger RMSE for w0 than (.*?) ((?:at|in) .*)`,
		page.flattered),
	newRule("extremes", `(RMSE|Coverage|Median absolute error)(?: of (\S+))? runs from .*? \((.*?)\) to .*? \((.*?)\).*`,
		page.extremes),
	newRule("unsettled", `A few trials dominate the estimates (.*?)(?:, so|:) .*`, page.dominated),
	newRule("failures", `(?:There was no estimate|The figures of|The share of trials without) .*`,
		func(p page, _ []string) bool {
			return slices.ContainsFunc(p.rows("", "", result.Failures), func(r row) bool { return r.Value > 0 })
		}),
	newRule("meets every point", `With n = p the fitted curve meets .*`, func(p page, _ []string) bool {
		return !slices.ContainsFunc(p.rows("", "beta", result.Mean), func(r row) bool { return r.Value > 1e-12 })
	}),
	newRule("n = p", `With n = p no degrees .*`, func(p page, _ []string) bool {
		return p.r.Study.Scenarios[0].N == p.r.Study.Scenarios[0].P()
	}),
	newRule("misfit", `What the fit cannot follow .*`, func(p page, _ []string) bool {
		return p.r.Outcomes[0].Misfit != 0
	}),
	newRule("heavy", `The tails of the noise are too heavy .*`, func(p page, _ []string) bool {
		return slices.Contains([]string{"t:1", "t:2.5", "t:3"}, p.r.Study.Scenarios[0].Noise)
	}),
	newRule("would catch", `(The|Where the mean was checked, the) checks would catch, 99 times in 100, `+
		`(a further error .*? in β(?: \(.*?\))?)?(?: or )?(a bias of .*)?`, page.wouldCatch),
	newRule("nothing checked", `Nothing was checked for (.*?)((?: at | in \d).*)?`, page.nothingChecked),
	newRule("not checked", `Not checked for (.*?)((?: at | in \d).*)?: (the .*)`, page.notChecked),
	newRule("change", `(The clearest change|The figure that came nearest to moving) is .*`,
		func(p page, g []string) bool {
			moved := slices.ContainsFunc(p.r.Comparison.Changes, func(c result.Change) bool {
				return c.Status == result.Moved
			})
			return moved == (g[0] == "The clearest change")
		}),
}

var sentenceEnd = regexp.MustCompile(`\. ([A-Z])`)

// faults returns what is wrong with the page, and counts the rules that it met.
func (p page) faults(used map[string]int) (faults []string) {
	rules, text := p.reading()
	for sentence := range strings.Lines(sentenceEnd.ReplaceAllString(text, ".\n$1")) {
		sentence = strings.TrimSpace(sentence)
		i := slices.IndexFunc(rules, func(r rule) bool { return r.pattern.MatchString(sentence) })
		if i < 0 {
			faults = append(faults, "no rule knows: "+sentence)
			continue
		}
		used[rules[i].name]++
		if !rules[i].holds(p, rules[i].pattern.FindStringSubmatch(sentence)[1:]) {
			faults = append(faults, "unsupported: "+sentence)
		}
	}
	if p.r.Kind == "compare" {
		return faults
	}
	for _, mean := range p.rows("", "", result.Mean) {
		hidden := !strings.Contains(p.reason, mean.Estimator) || !strings.Contains(p.findings, "checked for")
		if p.r.Verdict != result.None && mean.Verdict == result.None && hidden {
			faults = append(faults, fmt.Sprintf("the verdict seems to cover %s by %s", mean.Target, mean.Estimator))
		}
		if mean.Reason == result.ReasonUnsettled && !strings.Contains(p.findings, "medians") {
			faults = append(faults, "nothing points to the medians")
		}
	}
	return faults
}

type row = experiments.Row

var spoken = map[string]string{
	"the maximum-likelihood estimator RSS/n": "mle", "RSS/(n−p)": "unbiased", "RSS/(n−p+2)": "min-mse",
	"least squares": "unbiased", "β": "beta",
}

func unspoken(name string) string {
	if plain, ok := spoken[name]; ok {
		return plain
	}
	return name
}

func names(list string) []string { return regexp.MustCompile(`, | and `).Split(list, -1) }

// rows selects those with a value. An empty estimator matches all, and a target matches by its start.
func (p page) rows(estimator, target string, m result.Measure) (rows []row) {
	for _, r := range p.r.Rows {
		mine := estimator == "" || r.Estimator == unspoken(estimator)
		if mine && r.Measure == m && strings.HasPrefix(r.Target, unspoken(target)) && r.Value.Defined() {
			rows = append(rows, r)
		}
	}
	return rows
}

var setting = regexp.MustCompile(`(n|noise) = ([\w.:]*\w)`)

// within keeps the rows of the scenarios that a text names, or all if it names none.
func within(rows []row, text string) []row {
	places := setting.FindAllStringSubmatch(text, -1)
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		named := slices.ContainsFunc(places, func(s []string) bool { return r.Scenario.Get(s[1]) == s[2] })
		return len(places) > 0 && named == strings.Contains(text, "except")
	})
}

func all[T any](items []T, holds func(T) bool) bool {
	return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// reach is the t law's counterpart of 3 errors.
func reach(r row) result.Number {
	return result.Number(distuv.StudentsT{Sigma: 1, Nu: float64(r.Trials - 1)}.Quantile(0.99865))
}

func settled(r row) bool { return r.Reason != result.ReasonUnsettled }
func exact(r row) bool   { return r.Theory.Defined() && !r.Approximate }

// binding reports whether a row has exact theory that no test has overruled.
func binding(r row) bool { return exact(r) && r.Verdict != result.Fail }

// less reports whether one figure may be called less than another. A figure
// without an error needs theory to stand on.
func less(a, b row) bool {
	variance := 0.0
	for _, r := range []row{a, b} {
		if r.MCSE.Defined() {
			variance += float64(r.MCSE * r.MCSE)
		} else if !exact(r) {
			return false
		}
	}
	against := binding(a) && binding(b) && a.Theory >= b.Theory
	byTest := a.Verdict == result.Fail || b.Verdict == result.Fail
	clear := float64(b.Value-a.Value) > 0.99*float64(min(reach(a), reach(b)))*math.Sqrt(variance)
	return settled(a) && settled(b) && !against && a.Value < b.Value && (clear || byTest)
}

// trueBias is the relative bias in β where the sweep knows it: from the row's
// theory, or for its own estimators from that of least squares.
func (p page) trueBias(r row) (bias result.Number, known bool) {
	factor, derived := map[string]result.Number{
		"copy": 1, "ridge": 1, "mild": 1, "wide": 1, "shifted": 1, "twice": 2,
	}[r.Estimator]
	for _, ls := range p.rows("unbiased", "beta", result.RelativeBias) {
		if derived && exact(ls) && slices.Equal(ls.Scenario, r.Scenario) {
			return factor*(1+ls.Theory) - 1, true
		}
	}
	return r.Theory, binding(r)
}

func (p page) isBiased(r row, sign result.Number) bool {
	bias, known := p.trueBias(r)
	if known && bias*sign <= 0 || binding(r) && r.Theory*sign <= 0 {
		return false
	}
	clear := r.Value*sign > 0.99*reach(r)*r.MCSE
	return settled(r) && r.Value*sign > 0 && (clear || r.Verdict == result.Fail)
}

func seemsUnbiased(r row) bool {
	near := math.Abs(float64(r.Value)) <= 3*float64(r.MCSE) || r.Verdict == result.Pass
	return settled(r) && near && r.Verdict != result.Fail && !(exact(r) && r.Theory != 0)
}

// printed reports whether a percentage is v, rounded to the place of its error.
func printed(text string, v, mcse result.Number) bool {
	shown, err := strconv.ParseFloat(text, 64)
	return err == nil && math.Abs(shown/100-float64(v)) <= float64(mcse)/4+1e-3*math.Abs(float64(v))
}

var biasClause = regexp.MustCompile(`^(.*?) (underestimates β by |overestimates β by |shows no clear bias \(|` +
	`has a bias too small for this run to show \()(\S+?)%(.*)`)

func (p page) biases(g []string) bool {
	return all(strings.Split(strings.ReplaceAll(g[0], "; theory", ", theory"), "; "), func(clause string) bool {
		m := biasClause.FindStringSubmatch(clause)
		return m != nil && all(p.rows(m[1], "beta", result.RelativeBias), func(r row) bool {
			if strings.Contains(m[4], "theory") && !exact(r) {
				return false
			}
			switch strings.Fields(m[2])[0] {
			case "underestimates":
				return p.isBiased(r, -1) && printed(m[3], -r.Value, r.MCSE)
			case "overestimates":
				return p.isBiased(r, 1) && printed(m[3], r.Value, r.MCSE)
			case "shows":
				return seemsUnbiased(r) && printed(m[3], r.Value, r.MCSE)
			}
			return binding(r) && r.Theory != 0 && math.Abs(float64(r.Value)) < 4*float64(r.MCSE)
		})
	})
}

var (
	gridClause = regexp.MustCompile(`^(\S+) (\((?:only|except) .*?\) )?(is 0 to|is|measures between|runs from) (.*)`)
	rangeEnds  = regexp.MustCompile(`^(\S+)%(.*) \((.*)\) to (\S+)%(.*) \((.*)\)$`)
)

func (p page) gridBiases(g []string) bool {
	return all(strings.Split(g[0], "; that of "), func(clause string) bool {
		m := gridClause.FindStringSubmatch(clause)
		if m == nil {
			return false
		}
		rows := within(p.rows(m[1], "beta", result.RelativeBias), m[2])
		// A figure with its error is no claim, unless it is many errors from what is known.
		honest := func(r row) bool {
			misleads := binding(r) && r.Verdict != result.Pass && math.Abs(float64((r.Value-r.Theory)/r.MCSE)) > 3
			return settled(r) && r.MCSE.Defined() && !misleads
		}
		switch m[3] {
		case "is 0 to":
			return all(rows, seemsUnbiased) && (m[2] != "" || len(rows) == len(p.r.Outcomes))
		case "runs from":
			ends := rangeEnds.FindStringSubmatch(m[4])
			end := func(value, mcse, place string) (row, bool) {
				r := within(rows, place)[0]
				sign := result.Number(math.Copysign(1, float64(r.Value)))
				return r, printed(value, r.Value, r.MCSE) && (mcse != "" || p.isBiased(r, sign))
			}
			low, lowHolds := end(ends[1], ends[2], ends[3])
			high, highHolds := end(ends[4], ends[5], ends[6])
			return lowHolds && highHolds && less(low, high) && all(rows, honest)
		}
		return all(rows, honest)
	})
}

func (p page) smallest(g []string) bool {
	m := map[string]result.Measure{"typical": result.RMSE, "median": result.MedianAbsError}[g[1]]
	best := p.rows(g[2], "beta", m)[0]
	return all(p.rows("", "beta", result.RMSE), func(r row) bool {
		leftOut := g[0] != "" && !slices.Contains(names(g[0]), r.Estimator)
		return leftOut || r.Estimator == best.Estimator || all(p.rows(r.Estimator, "beta", m), func(other row) bool {
			return less(best, other)
		})
	})
}

// beats reports whether a's measure is the less, for each target that starts so.
func (p page) beats(a, b, target string, m result.Measure) bool {
	return all(p.rows(a, target, m), func(r row) bool {
		return all(p.rows(b, r.Target, m), func(other row) bool { return less(r, other) })
	})
}

func (p page) asPrecise(g []string) bool {
	return all(p.rows(g[0], "w", result.RMSE), func(r row) bool {
		return settled(r) && math.Abs(float64(r.Value/p.rows(g[1], r.Target, result.RMSE)[0].Value-1)) < 1e-5
	})
}

func (p page) precise(g []string) bool {
	better, worse, sign := g[0], g[2], result.Number(1)
	if g[1] == "less" {
		better, worse, sign = worse, better, -1
	}
	clear := func(r row) bool { return settled(r) && sign*r.Value > reach(r)*r.MCSE }
	return (g[1] == "more") == (g[3] == "smaller") && p.beats(better, worse, "w", result.RMSE) &&
		all(p.rows(g[0], "w", result.RelativePrecision), clear)
}

var errorClause = regexp.MustCompile(`(larger|smaller) for (.*?) \(`)

func (p page) errorOfW(g []string) bool {
	m := map[string]result.Measure{"RMSE": result.RMSE, "median absolute error": result.MedianAbsError}[g[1]]
	return all(errorClause.FindAllStringSubmatch(g[3], -1), func(clause []string) bool {
		return all(names(strings.Replace(clause[2], "every coefficient", "w", 1)), func(target string) bool {
			if clause[1] == "smaller" {
				return p.beats(g[2], g[0], target, m)
			}
			return p.beats(g[0], g[2], target, m)
		})
	})
}

func (p page) flattered(g []string) bool {
	theirs := within(p.rows(g[1], "w0", result.RMSE), g[2])
	return all(within(p.rows(g[0], "w0", result.RMSE), g[2]), func(ours row) bool {
		return all(theirs, func(r row) bool {
			return !slices.Equal(r.Scenario, ours.Scenario) || less(r, ours)
		})
	})
}

func (p page) extremes(g []string) bool {
	m := map[string]result.Measure{
		"RMSE": result.RMSE, "Coverage": result.Coverage, "Median absolute error": result.MedianAbsError,
	}[g[0]]
	at := func(place string) row { return within(p.rows(names(place)[0], g[1], m), place)[0] }
	low, high := at(g[2]), at(g[3])
	if m != result.Coverage {
		return less(low, high)
	}
	// Two shares are tested by their pooled variance, since either may have an error of 0.
	a, b := float64(low.Trials), float64(high.Trials)
	pooled := (float64(low.Value)*a + float64(high.Value)*b) / (a + b)
	return float64(high.Value-low.Value) > 3*math.Sqrt(pooled*(1-pooled)*(1/a+1/b))
}

var subject = regexp.MustCompile(`by (least squares|[\w:-]*\w)`)

func (p page) dominated(g []string) bool {
	return all(subject.FindAllStringSubmatch(g[0], -1), func(by []string) bool {
		return slices.ContainsFunc(within(p.rows(by[1], "", result.Mean), g[0]), func(r row) bool { return !settled(r) })
	})
}

var source = regexp.MustCompile(`from (.*?)(?:, only|, except|\))`)

// wouldCatch wants every estimator that the sentence covers to have been checked, and
// without its opening "Where", in every scenario that it covers.
func (p page) wouldCatch(g []string) bool {
	covers := func(clause, target string) bool {
		from := source.FindStringSubmatch(clause)
		return clause == "" || all(p.r.Study.Estimators, func(e sim.Estimator) bool {
			rows := within(p.rows(e.Name, target, result.Mean), clause)
			checked := func(r row) bool { return r.Verdict == result.Pass }
			leftOut := from != nil && !slices.Contains(names(from[1]), e.Name)
			return leftOut || all(rows, checked) || g[0] != "The" && slices.ContainsFunc(rows, checked)
		})
	}
	return p.r.Verdict == result.Pass && covers(g[1], "beta") && covers(g[2], "w")
}

func (p page) nothingChecked(g []string) bool {
	return !slices.ContainsFunc(within(p.r.Rows, g[1]), func(r row) bool {
		return slices.Contains(names(g[0]), r.Estimator) && r.Verdict != result.None
	})
}

var gapClause = regexp.MustCompile(`the (.*?) of ([βw](?: and w)?)`)

func (p page) notChecked(g []string) bool {
	for _, gap := range gapClause.FindAllStringSubmatch(g[2], -1) {
		for _, m := range names(strings.ToLower(gap[1])) {
			for _, target := range names(gap[2]) {
				lacks := func(name string) bool {
					rows := within(p.rows(name, target, result.Measure(m)), g[1])
					return slices.ContainsFunc(rows, func(r row) bool { return r.Verdict == result.None })
				}
				if !all(names(g[0]), lacks) {
					return false
				}
			}
		}
	}
	return true
}
