package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

var wIgnoresBeta = claim{
	name:      "w-ignores-beta",
	statement: "The maximising w is the same whatever β is held at.",
	formula:   "∂ log L/∂w = Xᵀ(y − Xw)/β is zero at the same w for every β",
	gather: func(l *lab) (string, error) {
		s := setUp(sim.Scenario{})
		for _, held := range []float64{0.001, 0.09, 1, 10} {
			rows, err := l.compare(s.with("beta_held", held), searchedSets, "search", func(d fit.Data) maximum {
				return maximum{maximise(func(w []float64) float64 { return sumOfLogs(d, w, held) }, s.P()), held}
			})
			if err != nil {
				return "", err
			}
			l.add(rows.of(exactValue, sim.Coefficient(3)).one(), rows.of(largestGap, wholeW).one())
		}
		return fmt.Sprintf("With β held at 0.001, 0.09, 1 and 10, every search ends within %s SE of the same w.",
			l.widest()), nil
	},
}
