//go:build !amd64 || purego

package kernel

const useAVX2 = false

func start(k Key, first int64, s *streams) {
	startGo(k, first, s)
}

func normals(s *streams, z []float64) {
	normalsGo(s, z)
}

func uniforms(s *streams, lo, width float64, x []float64) {
	uniformsGo(s, lo, width, x)
}

func polynomial(w []float64, sigma float64, x, z []float64) {
	polynomialGo(w, sigma, x, z)
}

func project(q [][]float64, mean []float64, sigma float64, from int, z, c []float64) {
	projectGo(q, mean, sigma, from, z, c)
}

func residuals(q [][]float64, from int, y, c []float64, rss *row) {
	residualsGo(q, from, y, c, rss)
}

func transform(t [][]float64, c []float64, w [][]float64, at int) {
	transformGo(t, c, w, at)
}

func firstTerm(x, y, next []float64, centre, scale, floor float64, terms *[2]term) {
	firstTermGo(x, y, next, centre, scale, floor, terms)
}

func nextTerm(t, y, older, last, next []float64, floor float64, terms *[2]term) {
	nextTermGo(t, y, older, last, next, floor, terms)
}

func lastResiduals(y, last []float64, c, rss *row) {
	lastResidualsGo(y, last, c, rss)
}

func expand(terms []term, shift, scale float64, work []float64, w, variance [][]float64, at int) {
	expandGo(terms, shift, scale, work, w, variance, at)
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
