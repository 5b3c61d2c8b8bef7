package claims

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/tally"
)

const (
	// refitted is the number of the vector engine's trials that QR fits again.
	refitted = 1000
	// relativeGap is the measure of the root mean square of their relative differences.
	relativeGap experiments.Measure = "relative_gap"

	bothEngines = "fast − reference"
)

var enginesAgree = claim{
	name:      "engines-agree",
	statement: "The plain loop on x/exp/rand, distuv and mat finds what the vector engine finds.",
	formula:   "fast − reference = 0: to rounding on the same data, to Monte Carlo error on their own",
	gather: func(l *lab) (string, error) {
		for _, scenario := range []sim.Scenario{{}, {Design: model.Uniform, N: 41}, {Noise: "laplace"}} {
			s := setUp(scenario)
			if err := onTheSameData(l, s); err != nil {
				return "", err
			}
			if err := onTheirOwnStreams(l, s); err != nil {
				return "", err
			}
		}
		plain := l.rows.with("design", "even").with("noise", "normal")
		return fmt.Sprintf("With even x and normal noise, w and β differ on the same data by a share of %.0g. "+
			"On the engines' own streams, the bias of β differs by %s.",
			plain.of(relativeGap).one().Value, figure(plain.of(experiments.Bias, sim.Beta).one())), nil
	},
}

func onTheSameData(l *lab, s setup) error {
	return l.probe(s, []string{"mle"}, probe{
		row: s.row("fast − QR", "w, beta", relativeGap),
		of:  s.squaredGapToQR,
		complete: func(row experiments.Row, m tally.Moments) experiments.Row {
			return exact(row, m.N, math.Sqrt(m.Mean), 0, 1e-10)
		},
	})
}

// squaredGapToQR fits a trial again, and sums the squared relative differences of w and β.
func (s setup) squaredGapToQR(t sim.Trial) float64 {
	if t.Number >= refitted {
		return math.NaN()
	}
	design := mat.NewDense(s.N, s.P(), nil)
	design.Apply(func(i, j int, _ float64) float64 { return math.Pow(t.Data.X[i], float64(j)) }, design)
	var solved mat.VecDense
	if solved.SolveVec(design, mat.NewVecDense(s.N, t.Data.Y)) != nil {
		return 1
	}
	w, fast := solved.RawVector().Data, t.Estimates[0]
	return square(floats.Distance(fast.W, w, 2)/floats.Norm(w, 2)) +
		square(*fast.Beta*float64(s.N)/squaredError(t.Data, w)-1)
}

func onTheirOwnStreams(l *lab, s setup) error {
	fast, err := l.study(s.study(l.estimators("mle")))
	if err != nil {
		return err
	}
	reference := s.study([]sim.Estimator{{Name: "mle"}})
	reference.Engine = sim.Reference
	plain, err := l.study(reference)
	if err != nil {
		return err
	}
	for _, target := range []string{sim.Beta, sim.Coefficient(3)} {
		for _, m := range []experiments.Measure{experiments.Bias, experiments.SD, experiments.Coverage} {
			a, b := fast.of(m, target).one(), plain.of(m, target).one()
			gap := measure.Figure{Value: float64(a.Value - b.Value), MCSE: math.Hypot(float64(a.MCSE), float64(b.MCSE))}
			// Two samples of one law and one size differ symmetrically, however skewed each is.
			l.add(testedMean(s.row(bothEngines, target, m), gap, a.Trials, 0, 0))
		}
	}
	return nil
}
