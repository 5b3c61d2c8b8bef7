package claims

import (
	"fmt"

	"gonum.org/v1/gonum/floats"
)

var finiteContext = claim{
	name:      "finite-context",
	statement: "A context cut to k tokens loses exactly what the forgotten tokens still say about each next one.",
	formula:   "KL = Σ I(x[t] ; tokens before t−k | the k tokens before t)",
	gather: func(l *lab) (string, error) {
		for _, name := range []string{"hmm3", "markov2"} {
			s := newSubject(name)
			for k := range fullContext {
				variance, _ := s.model(leftToRight(k)).Spread()
				err := l.addFloor(s.label(countSetting("context", k)),
					s.exactly(leftToRight(k), 100), floats.Sum(s.Forgotten(k)), variance)
				if err != nil {
					return "", err
				}
			}
		}
		hidden := l.rows.with("source", "hmm3")
		return fmt.Sprintf("A hidden Markov model loses %s nats with one token of context, and %s with three.",
			quote(hidden.with("context", "1").one()), quote(hidden.with("context", "3").one())), nil
	},
}
