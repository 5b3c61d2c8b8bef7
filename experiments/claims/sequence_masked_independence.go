package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/sequence"
)

var maskedIndependence = claim{
	name: "masked-independence",
	statement: "Predicting masked tokens separately loses exactly their total correlation; " +
		"predicting them in a random order loses nothing.",
	formula: "KL = Σ H(x[j] | rest) − H(masked | rest)",
	gather: func(l *lab) (string, error) {
		for _, name := range []string{"markov2", "hmm3"} {
			for _, mask := range [][]int{{1, 3}, {1, 2, 3}} {
				if err := l.compareOnMask(newSubject(name), mask); err != nil {
					return "", err
				}
			}
		}
		chain := l.rows.with("source", "markov2").with("mask", maskSetting([]int{1, 3}).Value)
		return fmt.Sprintf("With positions 1 and 3 of a second-order chain masked, "+
			"the masked objective loses %s nats and the permutation objective %.1g.",
			quote(chain.by(experiments.Masked).one()), chain.by(experiments.Permutation).one().Value), nil
	},
}

func maskSetting(mask []int) experiments.Setting {
	return experiments.Setting{Name: "mask", Value: experiments.SequenceScenario{Mask: mask}.Label().Get("mask")}
}

func (l *lab) compareOnMask(s subject, mask []int) error {
	label := s.label(maskSetting(mask))
	separately := sequence.Objective{Name: experiments.Masked, Predicted: mask}
	variance, _ := s.model(separately).Spread()
	if err := l.addFloor(label, s.exactly(separately, 100), s.TotalCorrelation(mask), variance); err != nil {
		return err
	}
	return l.addChainRule(label, s, mask)
}
