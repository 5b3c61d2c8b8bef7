//go:build !amd64 || purego

package kernel

const useAVX2 = false

func normals(s *streams, z []float64) {
	normalsGo(s, z)
}

func uniforms(s *streams, lo, width float64, x []float64) {
	uniformsGo(s, lo, width, x)
}

func polynomial(w []float64, sigma float64, x, z []float64) {
	polynomialGo(w, sigma, x, z)
}

func observe(mean []float64, sigma float64, z []float64) {
	observeGo(mean, sigma, z)
}

func project(q [][]float64, from int, y, c []float64) {
	projectGo(q, from, y, c)
}

func residuals(q [][]float64, from int, y, c []float64, rss *row) {
	residualsGo(q, from, y, c, rss)
}

func transform(t [][]float64, c []float64, w [][]float64, at int) {
	transformGo(t, c, w, at)
}

func chebyshev(x, y []float64, centre, scale float64, p int, panel []float64) {
	chebyshevGo(x, y, centre, scale, p, panel)
}

func orthogonalize(panel []float64, p int, floor float64, factor, inverse []float64) {
	orthogonalizeGo(panel, p, floor, factor, inverse)
}

func solve(toUser, factor, inverse, work []float64, w, variance [][]float64, at int) {
	solveGo(toUser, factor, inverse, work, w, variance, at)
}

func addOffsets(v []float64, origin float64, sums *row) {
	addOffsetsGo(v, origin, sums)
}

func addPowers(v []float64, origin, offset float64, sums *[3]row) {
	addPowersGo(v, origin, offset, sums)
}

func countCovered(w []float64, truth, factor float64, rss, variance []float64) int {
	return countCoveredGo(w, truth, factor, rss, variance)
}

func countBetween(v []float64, lo, hi float64) int {
	return countBetweenGo(v, lo, hi)
}
