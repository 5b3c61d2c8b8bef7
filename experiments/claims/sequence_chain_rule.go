package claims

import (
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/sequence"
)

var chainRule = claim{
	name:      "chain-rule",
	statement: "A product of conditionals gives the exact probability of a sequence, in every order.",
	formula:   "log p(x) = Σ log p(x[z(t)] | x[z(0)], …, x[z(t−1)]) for any order z",
	gather: func(l *lab) (string, error) {
		for _, name := range sequence.BuiltinNames() {
			s := newSubject(name)
			if err := l.addChainRule(s.label(), s, everyPosition); err != nil {
				return "", err
			}
		}
		return fmt.Sprintf("With a fresh sequence and order in each trial, "+
			"the two sides differ by %.1g nats (root mean square) on the worst of three sources.",
			slices.MaxFunc(l.rows, byValue).Value), nil
	},
}

// addChainRule adds the loss of predicting some positions in one random order,
// each given all before it, which must be 0.
func (l *lab) addChainRule(label experiments.Label, s subject, predicted []int) error {
	inTurn := inAnyOrder(fullContext)
	inTurn.Predicted = predicted
	scenario := s.exactly(inTurn, 1)
	scenario.Orders = 1
	return l.addFloor(label, scenario, 0, 0)
}
