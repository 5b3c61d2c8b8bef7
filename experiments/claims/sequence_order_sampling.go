package claims

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim/sequence"
)

var orderSampling = claim{
	name: "order-sampling",
	statement: "K sampled orders estimate the mean loss over all T! without bias, " +
		"with a variance that falls as 1/K.",
	formula: "Var(mean of K orders) = Var(one order)/K",
	gather: func(l *lab) (string, error) {
		// The sequence is held fixed, so that all variance is that of the orders.
		// The context is cut, since exact conditionals leave none.
		s, forgetful := newSubject("hmm3"), inAnyOrder(1)
		tokens := []int{0, 1, 2, 2, 0}
		byOrder := s.model(forgetful).LossByOrder(tokens)
		mean, variance := stat.PopMeanVariance(byOrder, nil)
		excess := stat.Moment(4, byOrder, nil) - 3*variance*variance

		for _, orders := range []int{1, 4, 16, 64} {
			scenario := s.exactly(forgetful, 1)
			scenario.Fixed, scenario.Orders = tokens, orders
			q, err := l.losses(scenario, sequence.Floor)
			if err != nil {
				return "", err
			}
			row := experiments.NewRow(s.label(countSetting("context", 1), countSetting("orders", orders)),
				q.Estimator, "loss", experiments.Mean)
			k := float64(orders)
			l.add(testedMean(row, measure.Bias(q.Errors), q.Errors.N, mean, math.Sqrt(variance/k)))
			row.Measure = experiments.MSE
			ofSquare := 2*variance*variance/(k*k) + excess/(k*k*k)
			l.add(testedMean(row, measure.MeanSquare(q.Errors, mean), q.Errors.N, variance/k, math.Sqrt(ofSquare)))
		}
		single, many := l.rows.with("orders", "1"), l.rows.with("orders", "64")
		return fmt.Sprintf("For one sequence and one token of context, "+
			"a single order has mean %s and variance %s; the mean of 64 has variance %s.",
			quote(single.of(experiments.Mean).one()), quote(single.of(experiments.MSE).one()),
			quote(many.of(experiments.MSE).one())), nil
	},
}
