package xlnet

import "math"

// Adam trains a network by the method of Kingma and Ba (2015), with their
// default decay rates.
type Adam struct {
	network      *Network
	mean, square []float64 // running means of the gradient and its square
	steps        float64
}

const (
	meanDecay   = 0.9
	squareDecay = 0.999
	adamEpsilon = 1e-8
)

// NewAdam starts a training run from the network's present weights.
func NewAdam(n *Network) *Adam {
	return &Adam{network: n, mean: make([]float64, len(n.w.all)), square: make([]float64, len(n.w.all))}
}

// Step moves the weights down the gradient of the batch's mean cross-entropy.
// The examples must have targets.
func (a *Adam) Step(batch []Example, rate float64) {
	a.network.backpropagate(batch)
	a.update(a.network.w.all, a.network.gradient.all, rate)
}

func (a *Adam) update(w, gradient []float64, rate float64) {
	a.steps++
	rate /= 1 - math.Pow(meanDecay, a.steps)
	unbias := 1 / (1 - math.Pow(squareDecay, a.steps))
	for i, g := range gradient {
		a.mean[i] += (1 - meanDecay) * (g - a.mean[i])
		a.square[i] += (1 - squareDecay) * (g*g - a.square[i])
		w[i] -= rate * a.mean[i] / (math.Sqrt(a.square[i]*unbias) + adamEpsilon)
	}
}
