package xlnet

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Adam trains a network by the method of Kingma and Ba (2015), with their
// default decay rates.
type Adam struct {
	network      *Network
	gradient     []float64 // added up since the last step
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
	size := len(n.w.all)
	return &Adam{
		network: n, gradient: make([]float64, size), mean: make([]float64, size), square: make([]float64, size),
	}
}

// Add adds a share of the batch's mean cross-entropy to the loss of the next
// step. The examples must have targets.
func (a *Adam) Add(batch []Example, share float64) {
	a.network.backpropagate(batch)
	floats.AddScaled(a.gradient, share, a.network.gradient.all)
}

// Step moves the weights down the gradient of what was added since the last step.
func (a *Adam) Step(rate float64) {
	a.update(a.network.w.all, a.gradient, rate)
	clear(a.gradient)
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
