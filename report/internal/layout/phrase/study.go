package phrase

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/sim"
)

// Values lists the values that a setting takes, or the ends of a long list.
func Values(outcomes []experiments.Outcome, setting string) string {
	var values []string
	seen := map[string]bool{"": true}
	for _, o := range outcomes {
		if v := o.Scenario.Get(setting); !seen[v] {
			seen[v], values = true, append(values, v)
		}
	}
	return Abridged(values, ", ")
}

func Trials(r *experiments.Result) string {
	text := Count(r.Study.Trials, "data set")
	switch {
	case len(r.Outcomes) > 1:
		text += " in each of " + Count(len(r.Outcomes), "scenario")
	case r.Outcomes[0].Trials != r.Study.Trials:
		text = doc.Int(r.Outcomes[0].Trials).String() + " of " + text
	}
	text += fmt.Sprintf(", seed %d", r.Study.Seed)
	if r.Study.Engine == sim.Reference {
		text += ", reference engine"
	}
	return text + "; ± is the Monte Carlo standard error (SE)"
}

func Level(r *experiments.Result) string { return doc.Digits(100*r.Study.Level, 10).String() + "%" }
