//go:build !purego

package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func start(k Key, first int64, s *streams) {
	if useAVX2 {
		a, b, c := k.at(first)
		startAVX2(a, b, c, s)
	} else {
		startGo(k, first, s)
	}
}

func normals(s *streams, z []float64) {
	if !useAVX2 {
		normalsGo(s, z)
		return
	}
	var pending [pieceRows]byte // one bit for each element of z that holds a word instead of a draw
	proposeAVX2(s, z, &edges, &pending)
	for from := 0; from < len(z); from += 64 {
		for set := binary.LittleEndian.Uint64(pending[from/Lanes:]); set != 0; set &= set - 1 {
			i := from + bits.TrailingZeros64(set)
			z[i] = resolve(math.Float64bits(z[i]))
		}
	}
}

func uniforms(s *streams, lo, width float64, x []float64) {
	if useAVX2 {
		uniformsAVX2(s, lo, width, x)
	} else {
		uniformsGo(s, lo, width, x)
	}
}

func polynomial(w []float64, sigma float64, x, z []float64) {
	if useAVX2 {
		polynomialAVX2(w, sigma, x, z)
	} else {
		polynomialGo(w, sigma, x, z)
	}
}

func project(q [][]float64, mean []float64, sigma float64, from int, z, c []float64) {
	if useAVX2 {
		projectAVX2(q, mean, sigma, from, z, c)
	} else {
		projectGo(q, mean, sigma, from, z, c)
	}
}

func residuals(q [][]float64, from int, y, c []float64, rss *row) {
	if useAVX2 {
		residualsAVX2(q, from, y, c, rss)
	} else {
		residualsGo(q, from, y, c, rss)
	}
}

func transform(t [][]float64, c []float64, w [][]float64, at int) {
	if useAVX2 {
		transformAVX2(t, c, w, at)
	} else {
		transformGo(t, c, w, at)
	}
}

func firstTerm(x, y, next []float64, centre, scale, floor float64, terms *[2]term) {
	if useAVX2 {
		firstTermAVX2(x, y, next, centre, scale, floor, terms)
	} else {
		firstTermGo(x, y, next, centre, scale, floor, terms)
	}
}

func nextTerm(t, y, older, last, next []float64, floor float64, terms *[2]term) {
	if useAVX2 {
		nextTermAVX2(t, y, older, last, next, floor, terms)
	} else {
		nextTermGo(t, y, older, last, next, floor, terms)
	}
}

func lastResiduals(y, last []float64, c, rss *row) {
	if useAVX2 {
		lastResidualsAVX2(y, last, c, rss)
	} else {
		lastResidualsGo(y, last, c, rss)
	}
}

func expand(terms []term, shift, scale float64, work []float64, w, variance [][]float64, at int) {
	if useAVX2 {
		expandAVX2(terms, shift, scale, work, w, variance, at)
	} else {
		expandGo(terms, shift, scale, work, w, variance, at)
	}
}

func addOffsets(v []float64, origin float64, sums *row) {
	if useAVX2 {
		addOffsetsAVX2(v, origin, sums)
	} else {
		addOffsetsGo(v, origin, sums)
	}
}

func addPowers(v []float64, origin, offset float64, sums *[3]row) {
	if useAVX2 {
		addPowersAVX2(v, origin, offset, sums)
	} else {
		addPowersGo(v, origin, offset, sums)
	}
}

func countCovered(w []float64, truth, factor float64, rss, variance []float64) int {
	if useAVX2 {
		return countCoveredAVX2(w, truth, factor, rss, variance)
	}
	return countCoveredGo(w, truth, factor, rss, variance)
}

func countBetween(v []float64, lo, hi float64) int {
	if useAVX2 {
		return countBetweenAVX2(v, lo, hi)
	}
	return countBetweenGo(v, lo, hi)
}
