package information

import (
	"math"
	"slices"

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
	type step struct {
		next  []float64 // weight of each token after this sight, shared by all steps with it
		token int
	}
	next := map[string][]float64{}
	var steps []step
	var losses, weights []float64
	orders := combin.Permutations(l.Length, l.Length)
	for x, tokens := range combin.Cartesian(slices.Repeat([]int{l.Tokens}, l.Length)) {
		if l.Joint[x] == 0 {
			continue
		}
		for _, order := range orders {
			state := slices.Repeat([]byte{Hidden}, l.Length)
			for _, target := range order {
				sight := view(state, target)
				if next[sight] == nil {
					next[sight] = make([]float64, l.Tokens+1) // the last is the total
				}
				s := step{next[sight], tokens[target]}
				s.next[s.token] += l.Joint[x]
				s.next[l.Tokens] += l.Joint[x]
				steps, state[target] = append(steps, s), byte(s.token)
			}
			losses, weights = append(losses, math.Log(l.Joint[x])), append(weights, l.Joint[x])
		}
	}
	for i, s := range steps {
		losses[i/l.Length] -= math.Log(s.next[s.token] / s.next[l.Tokens])
	}
	if mean, variance = stat.PopMeanVariance(losses, weights); mean < 1e-12 {
		return 0, 0 // what is left of terms that cancel
	}
	return mean, variance
}
