package kernel

import "math"

// Polynomial turns noise into observations: z[i] becomes sigma·z[i] + w[0] + w[1]·x[i] + w[2]·x[i]² + ...
func Polynomial(w []float64, sigma float64, x, z []float64) {
	require(len(w) > 0 && len(x) == len(z), "w must not be empty, and x and z must have one length")
	whole := len(z) - len(z)%Lanes
	for i := 0; i < whole; i += pieceRows * Lanes {
		polynomial(w, sigma, piece(x[:whole], i), piece(z[:whole], i))
	}
	if whole < len(z) {
		polynomialGo(w, sigma, x[whole:], z[whole:])
	}
}

func polynomialGo(w []float64, sigma float64, x, z []float64) {
	z = z[:len(x)]
	for i, xi := range x {
		sum := w[len(w)-1]
		for j := len(w) - 2; j >= 0; j-- {
			sum = math.FMA(sum, xi, w[j])
		}
		z[i] = math.FMA(sigma, z[i], sum)
	}
}
