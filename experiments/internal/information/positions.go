package information

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
)

// A View turns the state of one step into all that a predictor is told of it.
// The state holds the tokens predicted so far, and Hidden at other positions.
type View func(state []byte, target int) string

// Hidden stands in a state for a token that is yet to be predicted.
const Hidden = 255

// AllPositions shows where each token is, and which position is predicted.
func AllPositions(state []byte, target int) string { return string(state) + string(rune(target)) }

// RelativePositions shows each token's offset from the predicted position.
func RelativePositions(state []byte, target int) string {
	window := slices.Repeat([]byte{Hidden}, 2*len(state))
	copy(window[len(state)-target:], state)
	return string(window)
}

// NoTargetPosition shows where each token is, and no more.
func NoTargetPosition(state []byte, _ int) string { return string(state) }

// NoPositions shows only how often each token has been seen.
func NoPositions(state []byte, _ int) string {
	sorted := slices.Clone(state)
	slices.Sort(sorted)
	return string(sorted)
}

// ViewLoss returns the mean and variance, over sequences and orders, of what the
// best predictor with a view loses against the law. It walks every order of every
// sequence, so the law must be tiny.
func (l Law) ViewLoss(view View) (mean, variance float64) {
	orders := combin.Permutations(l.Length, l.Length)
	// A step is numbered by the positions already predicted, and the next one.
	paths, visits := make([][]int, len(orders)), make([]float64, l.Length<<l.Length)
	for i, order := range orders {
		for t, target := range order {
			step := int(SetOf(order[:t]...))*l.Length + target
			paths[i] = append(paths[i], step)
			visits[step]++
		}
	}
	var losses, weights []float64
	for x, logs := range l.bestLogs(view, visits) {
		for _, path := range paths {
			if loss := math.Log(l.Joint[x]); l.Joint[x] > 0 {
				for _, step := range path {
					loss -= logs[step]
				}
				losses, weights = append(losses, loss), append(weights, l.Joint[x])
			}
		}
	}
	if mean, variance = stat.PopMeanVariance(losses, weights); mean < 1e-12 {
		return 0, 0 // what is left of terms that cancel
	}
	return mean, variance
}

// bestLogs returns, by sequence and step, the log probability of the true token
// given all that the view shows.
func (l Law) bestLogs(view View, visits []float64) [][]float64 {
	sequences := combin.Cartesian(slices.Repeat([]int{l.Tokens}, l.Length))
	weights := map[string][]float64{} // of each next token, after each sight
	eachStep := func(visit func(x, step int, next []float64, token int)) {
		state := make([]byte, l.Length)
		for x, tokens := range sequences {
			for step := range visits {
				if visits[step] == 0 {
					continue
				}
				known, target := step/l.Length, step%l.Length
				for i, token := range tokens {
					if state[i] = Hidden; known>>i&1 != 0 {
						state[i] = byte(token)
					}
				}
				sight := view(state, target)
				if weights[sight] == nil {
					weights[sight] = make([]float64, l.Tokens)
				}
				visit(x, step, weights[sight], tokens[target])
			}
		}
	}
	eachStep(func(x, step int, next []float64, token int) { next[token] += visits[step] * l.Joint[x] })
	logs := make([][]float64, len(sequences))
	for x := range logs {
		logs[x] = make([]float64, len(visits))
	}
	eachStep(func(x, step int, next []float64, token int) { logs[x][step] = math.Log(next[token] / floats.Sum(next)) })
	return logs
}
