package report_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
)

// The patterns of a place, of a figure with any error, and of one figure's scenario.
const (
	placePattern  = `((?: at [^;(]*?| in \d+ of \d+ scenarios)?)`
	figurePattern = `(-?[\d.e-]+%?)(?: ± [\d.e-]+%?)?`
	atPattern     = `(?: \(([^)]*)\))?`
	targetPattern = `(mu|double|mu and double)`
)

// studyRules read the page of a study of data lines.
var studyRules = []rule{
	newRule("no claim", `(?:No conclusion is drawn .*|The footnotes name .*)`,
		func(page, []string) bool { return true }),
	newRule("bias", `(On average|In the median), (.*)`, page.biasesOfStudy),
	newRule("smallest", `The (RMSE|median absolute error) is smallest (.*)`, page.smallestOfStudy),
	newRule("strays", `(Coverage falls short of 95%|Size is above 5%|Size is below 5%) (.*)`, page.strays),
	newRule("failures", `There was (.*)`, page.failuresOfStudy),
	newRule("conditional", `The other figures of (every|that|those) estimators? .*`, func(p page, g []string) bool {
		return p.r.Study.Common == (g[0] == "every")
	}),
	newRule("unsettled", `A few trials dominate the estimates (.*), so go by the medians`, page.unsettledOfStudy),
	newRule("nothing checked", `Nothing was checked for (.*?)`+placePattern, func(p page, g []string) bool {
		return all(names(g[0]), func(name string) bool {
			return p.throughout(g[1], p.rows(name, "mu", result.Failures), func(r row) bool {
				return !slices.ContainsFunc(p.r.Rows, func(o row) bool {
					return o.Estimator == name && slices.Equal(o.Scenario, r.Scenario) && o.Verdict != result.None
				})
			})
		})
	}),
	newRule("not checked", `Not checked for (.*?)`+placePattern+`: the (.*) of `+targetPattern, page.gapsOfStudy),
}

var (
	countedPlace = regexp.MustCompile(`^ in (\d+) of (\d+) scenarios$`)
	namedValues  = regexp.MustCompile(`(\w+) = ([^,]*)`)
)

// isAt reports whether a row is in a scenario that the text names, as in "n = 3 or 6, mu = 1 and at n = 2".
func isAt(r row, text string) bool {
	return slices.ContainsFunc(strings.Split(text, " and at "), func(one string) bool {
		return !slices.ContainsFunc(namedValues.FindAllStringSubmatch(one, -1), func(s []string) bool {
			return !slices.Contains(strings.Split(s[2], " or "), r.Scenario.Get(s[1]))
		})
	})
}

// throughout reports whether each scenario of the place has a row that holds.
func (p page) throughout(place string, rows []row, holds func(row) bool) bool {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !holds(r) })
	if m := countedPlace.FindStringSubmatch(place); m != nil {
		count, _ := strconv.Atoi(m[1])
		return len(rows) >= count && m[2] == strconv.Itoa(len(p.r.Outcomes))
	}
	return len(rows) > 0 && all(p.r.Outcomes, func(o result.Outcome) bool {
		return !isAt(row{Scenario: o.Scenario}, place) ||
			slices.ContainsFunc(rows, func(r row) bool { return slices.Equal(r.Scenario, o.Scenario) })
	})
}

// shows reports whether a printed figure is that of the one row at a scenario, times the sign.
func shows(figure, at string, rows []row, sign result.Number) (row, bool) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !isAt(r, at) })
	if len(rows) != 1 {
		return row{}, false
	}
	r := rows[0]
	if digits, isPercent := strings.CutSuffix(figure, "%"); isPercent {
		return r, printed(digits, sign*r.Value, r.MCSE)
	}
	return r, printed(figure, sign*r.Value/100, r.MCSE/100)
}

func eachClause(text, pattern string, holds func(g []string) bool) bool {
	form := regexp.MustCompile("^" + pattern + "$")
	return all(strings.Split(text, "; "), func(clause string) bool {
		m := form.FindStringSubmatch(clause)
		return m != nil && holds(m[1:]) || strings.HasPrefix(clause, "the tables show")
	})
}

var (
	nextPart = regexp.MustCompile(`, (?:and )?(overestimates|underestimates|shows|has)`)
	missPart = regexp.MustCompile(`^(over|under)estimates (\w+)` + placePattern + ` by (?:up to )?` + figurePattern +
		atPattern + `(?: to ` + figurePattern + atPattern + `)?$`)
	nearPart = regexp.MustCompile(`^(?: in ` + targetPattern + `)?` + placePattern + `(?: \(elsewhere .*\))?$`)
)

func (p page) biasesOfStudy(g []string) bool {
	m := map[string]result.Measure{"On average": result.Bias, "In the median": result.MedianBias}[g[0]]
	const form = `(?:each of )?(.*?)( \(when it gives an estimate\))? ((?:overestimates|underestimates|shows) .*)`
	return eachClause(g[1], form, func(g []string) bool {
		return all(names(g[0]), func(estimator string) bool {
			if (g[1] != "") != (p.fails(estimator) && !p.r.Study.Common) {
				return false
			}
			return all(strings.Split(nextPart.ReplaceAllString(g[2], "\n$1"), "\n"), func(part string) bool {
				if part == "shows no clear bias elsewhere" {
					return p.isDecided(estimator, m, g[2])
				}
				if scopes, found := strings.CutPrefix(part, "shows no clear bias"); found {
					return p.nearZero(estimator, m, scopes)
				}
				return strings.HasPrefix(part, "has a bias in double") || p.misses(estimator, m, part)
			})
		})
	})
}

// isDecided reports whether each figure is near 0, or has a bias of a sign and target that the text tells.
func (p page) isDecided(estimator string, m result.Measure, text string) bool {
	rows := p.rows(estimator, "", m)
	return len(rows) == 2*len(p.r.Outcomes) && all(rows, func(r row) bool {
		told := func(verb string, sign result.Number) bool {
			return p.isBiased(r, sign) && strings.Contains(text, verb+r.Target)
		}
		return seemsUnbiased(r) || told("overestimates ", 1) || told("underestimates ", -1)
	})
}

func (p page) nearZero(estimator string, m result.Measure, scopes string) bool {
	return all(strings.Split(scopes, ", nor"), func(scope string) bool {
		g := nearPart.FindStringSubmatch(scope)
		if g != nil && g[1] == "" {
			g[1] = "mu and double"
		}
		return g != nil && all(names(g[1]), func(target string) bool {
			return p.throughout(g[2], p.rows(estimator, target, m), seemsUnbiased)
		})
	})
}

func (p page) misses(estimator string, m result.Measure, part string) bool {
	g := missPart.FindStringSubmatch(part)
	if g == nil {
		return false
	}
	sign := map[string]result.Number{"over": 1, "under": -1}[g[1]]
	rows := p.rows(estimator, g[2], m)
	holds := func(r row) bool {
		factor, known := factors[estimator]
		denied := known && !p.isSelected() && m == result.Bias && result.Number(factor-1)*r.Truth*sign <= 0
		return !denied && p.isBiased(r, sign)
	}
	printedRows := rows
	if strings.HasSuffix(g[4], "%") {
		printedRows = p.rows(estimator, g[2], result.RelativeBias)
	}
	first, isShown := shows(g[4], g[5], printedRows, sign)
	if g[5] == "" {
		first, isShown = shows(g[4], g[3], printedRows, sign)
	}
	if g[6] != "" {
		last, lastIsShown := shows(g[6], g[7], printedRows, sign)
		isShown = isShown && lastIsShown && (sign > 0 && less(first, last) || sign < 0 && less(last, first))
	}
	return isShown && p.throughout(g[3], rows, holds)
}

func (p page) smallestOfStudy(g []string) bool {
	m := map[string]result.Measure{"RMSE": result.RMSE, "median absolute error": result.MedianAbsError}[g[0]]
	return eachClause(g[1], `for `+targetPattern+` with (.*?)`+placePattern, func(g []string) bool {
		winners := names(g[1])
		return all(names(g[0]), func(target string) bool {
			return all(winners, func(winner string) bool {
				return p.throughout(g[2], p.rows(winner, target, m), func(best row) bool {
					return all(p.r.Study.Estimators, func(e sim.Estimator) bool {
						return slices.Contains(winners, e.Name) ||
							slices.ContainsFunc(p.rows(e.Name, target, m), func(r row) bool {
								return slices.Equal(r.Scenario, best.Scenario) && r.Trials == best.Trials &&
									less(best, r)
							})
					})
				})
			})
		})
	})
}

// strays holds a share to the exact binomial test, at the level of 3 errors.
func (p page) strays(g []string) bool {
	m, nominal, above := result.Power, 0.05, strings.Contains(g[0], "above")
	if strings.HasPrefix(g[0], "Coverage") {
		m, nominal = result.Coverage, 0.95
	}
	pattern := `with (\w+), (?:at|up to|down to) ` + figurePattern + ` for (\w+)` + atPattern
	return eachClause(g[1], pattern, func(g []string) bool {
		r, isShown := shows(g[1], g[3], p.rows(g[0], g[2], m), 1)
		if !isShown || m == result.Power && r.Truth != 0 || binding(r) && math.Abs(float64(r.Theory)-nominal) < 1e-9 {
			return false
		}
		law, hits := distuv.Binomial{N: float64(r.Trials), P: nominal}, math.Round(float64(r.Value)*float64(r.Trials))
		const mostChance = 0.005 // skewed counts reach past the normal 0.00135
		return above && law.Survival(hits-1) < mostChance || !above && law.CDF(hits) < mostChance
	})
}

func (p page) failuresOfStudy(g []string) bool {
	pattern := `no estimate from (?:each of )?(.*?) in (up to )?` + figurePattern + ` of the trials` + atPattern
	return eachClause(g[0], pattern, func(g []string) bool {
		return all(names(g[0]), func(estimator string) bool {
			rows := p.rows(estimator, "mu", result.Failures)
			if g[1] == "" {
				return all(rows, func(r row) bool { return printed(strings.TrimSuffix(g[2], "%"), r.Value, r.MCSE) })
			}
			worst, isShown := shows(g[2], g[3], rows, 1)
			return isShown && all(rows, func(r row) bool { return r.Value <= worst.Value })
		})
	})
}

func (p page) unsettledOfStudy(g []string) bool {
	return eachClause(g[0], `of `+targetPattern+` by (.*?)`+placePattern, func(g []string) bool {
		return all(names(g[0]), func(target string) bool {
			return all(names(g[1]), func(estimator string) bool {
				rows := p.rows(estimator, target, result.Bias)
				return p.throughout(g[2], rows, func(r row) bool { return !settled(r) })
			})
		})
	})
}

func (p page) gapsOfStudy(g []string) bool {
	return all(names(g[0]), func(estimator string) bool {
		return all(names(strings.ToLower(g[2])), func(m string) bool {
			return all(names(g[3]), func(target string) bool {
				rows := p.rows(estimator, target, result.Measure(m))
				return p.throughout(g[1], rows, func(r row) bool { return r.Verdict == result.None })
			})
		})
	})
}

func (p page) fails(estimator string) bool {
	return slices.ContainsFunc(p.rows(estimator, "", result.Failures), func(r row) bool { return r.Value > 0 })
}

// isSelected reports whether one estimator's failures chose the trials of all.
func (p page) isSelected() bool { return p.r.Study.Common && p.fails("") }

var claimOpening = regexp.MustCompile(`(?:On average|In the median|The RMSE|The median absolute error|Coverage|Size)` +
	`( over the trials that all finished)?`)

// omissions names what the findings keep quiet about failures.
func (p page) omissions() (faults []string) {
	for _, r := range p.rows("", "", result.Failures) {
		named := regexp.MustCompile(`from [\w, ]*\b` + r.Estimator + `\b[\w, ]* in`)
		if r.Value > 0 && !named.MatchString(p.findings) {
			faults = append(faults, fmt.Sprintf("nothing says that %s failed", r.Estimator))
		}
	}
	for _, opening := range claimOpening.FindAllStringSubmatch(p.findings, -1) {
		if (opening[1] != "") != p.isSelected() {
			faults = append(faults, "the wrong trials are implied: "+opening[0])
		}
	}
	return faults
}
