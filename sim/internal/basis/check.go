package basis

// Check refuses, as New would, a design that is malformed or too small, without factoring it.
func Check(x []float64, degree int, moreX [][]float64, noIntercept bool) error {
	return validate(x, degree, moreX, noIntercept)
}
