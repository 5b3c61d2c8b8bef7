package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim/sequence"
)

var sequenceOverfitting = claim{
	name: "sequence-overfitting",
	statement: "Count tables fitted to N sequences lose what exact theory says beyond their floor. " +
		"For large N that nears half a nat per parameter, over N: a limit that is shown, and not tested.",
	formula: "E[KL] − floor → params/2N",
	gather: func(l *lab) (string, error) {
		s := newSubject("hmm3")
		for _, context := range []int{1, fullContext} {
			for _, n := range []int{10, 100, 1000, 10_000} {
				if err := l.addExcess(s, context, n); err != nil {
					return "", err
				}
			}
		}
		full := l.rows.with("params", "242")
		few, many := full.with("sequences", "100"), full.with("sequences", "10000")
		return fmt.Sprintf("With 242 parameters the loss is %s nats at N = 100, which is %s times params/2N; "+
			"at N = 10,000 the ratio is %s.",
			quote(few.of(experiments.Mean, "excess").one()), figure(few.of(experiments.Mean, "ratio").one()),
			figure(many.of(experiments.Mean, "ratio").one())), nil
	},
}

// addExcess adds the loss of tables beyond their floor, and its ratio to params/2N.
func (l *lab) addExcess(s subject, context, n int) error {
	scenario, model := s.exactly(leftToRight(context), n), s.model(leftToRight(context))
	scenario.Learner = sequence.Table
	q, err := l.losses(scenario, sequence.KL)
	if err != nil {
		return err
	}
	excess := measure.Mean(q.Errors, -model.Floor())
	label := s.label(countSetting("params", int(model.Parameters())), countSetting("sequences", n))
	l.add(testedMean(experiments.NewRow(label, q.Estimator, "excess", experiments.Mean),
		excess, q.Errors.N, model.Excess(n), model.ExcessSpread(n)))

	limit := model.Parameters() / float64(2*n)
	ratio := tested(experiments.NewRow(label, q.Estimator, "ratio", experiments.Mean),
		measure.Figure{Value: excess.Value / limit, MCSE: excess.MCSE / limit}, q.Errors.N,
		1, check.None("excess over params/2N nears 1 only as N grows"))
	ratio.Approximate = true
	l.add(ratio)
	return nil
}
