package simulation

import (
	"github.com/mlesim/mlesim/experiments/internal/footprint"
	"github.com/mlesim/mlesim/experiments/internal/plotdata"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
)

// Footprint estimates the memory of a study, or is nil if that has a mistake. It
// drafts each job without the theory, which can take seconds and much memory itself.
func Footprint(s result.Study, o Options) *footprint.Estimate {
	o.Warn = nil // the plan itself will warn
	if resolveAll(&s, o) != nil {
		return nil
	}
	p := &Plan{study: s, draft: true}
	plain, full := countRows(&s, o.Detail)
	return footprint.Of(len(s.Scenarios)+len(s.Sources), func(i int) (footprint.Scenario, error) {
		p.jobs = p.jobs[:0]
		sc, err := p.add(i, o)
		if err != nil {
			return footprint.Scenario{}, err
		}
		const mapEntry = 48
		f := footprint.Scenario{Job: p.jobs[0].Plan(), Held: mapEntry * int64(len(sc.medians))}
		f.Answers = int64(len(s.Expectations))
		estimators, withMedians := int64(max(len(s.Estimators), 1)), int64(len(sc.medians))
		f.Rows = f.Job.Quantities * (plain*(estimators-withMedians) + full*withMedians) / estimators
		if sc.curve == nil {
			f.Rows = f.Job.Quantities * full
			if plotdata.HasZip(i, len(s.Sources)) {
				f.Plotted = plotdata.SourceNumbers
			}
		} else {
			addCurve(&f, &s, i)
		}
		return f, nil
	})
}

// countRows returns the most rows that a quantity of the study has, without medians and with them.
func countRows(s *result.Study, detail bool) (plain, full int64) {
	cell := rows.Cell{Quantity: &tally.Quantity{}}
	if len(s.Sources) > 0 || detail {
		cell.Detail = &tally.Detail{}
	}
	for _, e := range s.Estimators {
		if !e.BuiltIn() || e.Name == s.Estimators[0].Name && !(theory.Oracle{Fit: &theory.Fit{}}).KnowsMoments(e) {
			cell.Paired = &tally.Pair{}
		}
	}
	plain = int64(len(cell.Measures()))
	cell.Paired, cell.MayNotSettle = &tally.Pair{}, true
	return plain, int64(len(cell.Measures()))
}

// draftFit stands in for theory.Of, with no more than planning a job asks of it.
func draftFit(s sim.Scenario) (*theory.Fit, error) {
	return &theory.Fit{N: s.N, P: s.P(), Nonlinear: s.Model != "", Target: make([]float64, s.P())}, nil
}

func addCurve(f *footprint.Scenario, study *result.Study, i int) {
	s := study.Scenarios[i]
	n, p := int64(s.N), int64(s.P())
	f.Held += 3 * 8 * p * p
	f.Theory = 8 * n * 2
	if s.Model != "" {
		f.Theory += 8 * n * (p + 1) // the Jacobian
	}
	f.Points = int64(len(s.W) + len(s.X)*(1+len(s.MoreX)))
	if i < plotdata.Scenarios {
		f.Plotted = int64(len(study.Estimators)) * plotdata.Numbers(i, s.P(), f.Job.SampledTrials)
	}
}
