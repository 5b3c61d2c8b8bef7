package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/information"
	"github.com/mlesim/mlesim/sim/sequence"
)

// views pairs each thing that a predictor may be told with theory's own account of it.
var views = []struct {
	told      string
	simulated sequence.View
	theory    information.View
}{
	{"all positions", sequence.AllPositions, information.AllPositions},
	{"offsets only", sequence.RelativePositions, information.RelativePositions},
	{"all but the target's", sequence.NoTargetPosition, information.NoTargetPosition},
	{"no positions", sequence.NoPositions, information.NoPositions},
}

var positions = claim{
	name: "positions",
	statement: "Shuffling loses nothing only if the model is told the positions, " +
		"the predicted one's included: hence the query stream.",
	formula: "KL = Σ I(next token ; the positions withheld | what is told)",
	gather: func(l *lab) (string, error) {
		for _, name := range []string{"markov2", "hmm3"} {
			s := newSubject(name)
			for _, v := range views {
				objective := inAnyOrder(fullContext)
				objective.View = v.simulated
				// A trial averages over all orders, which can only lower this variance.
				loss, variance := s.ViewLoss(v.theory)
				label := s.label(experiments.Setting{Name: "told", Value: v.told})
				if err := l.addFloor(label, s.exactly(objective, 10), loss, variance); err != nil {
					return "", err
				}
			}
		}
		chain := l.rows.with("source", "markov2")
		return fmt.Sprintf("On a second-order chain the best predictor loses %.1g nats when told all positions, "+
			"%s without the target's, and %s with none.",
			chain.with("told", "all positions").one().Value,
			quote(chain.with("told", "all but the target's").one()),
			quote(chain.with("told", "no positions").one())), nil
	},
}
