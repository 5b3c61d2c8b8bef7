package kernel

import "math"

// Central returns the mean of v − shift, and the sums of the second, third and fourth powers of the deviations from
// that mean. v must not be empty. It measures from v[0], so that equal values give sums of exactly 0.
func Central(v []float64, shift float64) (mean, m2, m3, m4 float64) {
	origin := v[0]
	whole, rest := v[:len(v)-len(v)%Lanes], v[len(v)-len(v)%Lanes:]
	var offsets row
	for i := 0; i < len(whole); i += pieceRows * Lanes {
		addOffsets(piece(whole, i), origin, &offsets)
	}
	addOffsetsGo(rest, origin, &offsets)
	offset := total(&offsets) / float64(len(v))

	var powers [3]row
	for i := 0; i < len(whole); i += pieceRows * Lanes {
		addPowers(piece(whole, i), origin, offset, &powers)
	}
	addPowersGo(rest, origin, offset, &powers)
	return origin - shift + offset, total(&powers[0]), total(&powers[1]), total(&powers[2])
}

func total(v *row) float64 {
	return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]))
}

// addOffsetsGo adds v[i] − origin to lane i mod Lanes of sums.
func addOffsetsGo(v []float64, origin float64, sums *row) {
	for i, x := range v {
		sums[i%Lanes] += x - origin
	}
}

// addPowersGo adds the second, third and fourth powers of v[i] − origin − offset to lane i mod Lanes of sums.
func addPowersGo(v []float64, origin, offset float64, sums *[3]row) {
	for i, x := range v {
		l, d := i%Lanes, x-origin-offset
		square := float64(d * d)
		sums[0][l] += square
		sums[1][l] = math.FMA(square, d, sums[1][l])
		sums[2][l] = math.FMA(square, square, sums[2][l])
	}
}

// CountCovered counts the trials with (w − truth)² ≤ factor·rss·variance. A nil variance stands for 1.
func CountCovered(w []float64, truth, factor float64, rss, variance []float64) int {
	require(len(rss) >= len(w) && (variance == nil || len(variance) >= len(w)), "rss and variance must be as long as w")
	whole, count := len(w)-len(w)%Lanes, 0
	for i := 0; i < whole; i += pieceRows * Lanes {
		count += countCovered(piece(w[:whole], i), truth, factor, rss[i:], skip(variance, i))
	}
	return count + countCoveredGo(w[whole:], truth, factor, rss[whole:], skip(variance, whole))
}

// skip returns v[i:], or nil if v is nil.
func skip(v []float64, i int) []float64 {
	if v == nil {
		return nil
	}
	return v[i:]
}

func countCoveredGo(w []float64, truth, factor float64, rss, variance []float64) int {
	count := 0
	rss = rss[:len(w)]
	for i, x := range w {
		limit := factor * rss[i]
		if len(variance) > 0 {
			limit *= variance[i]
		}
		count += oneIf((x-truth)*(x-truth) <= limit)
	}
	return count
}

// CountBetween counts the values with lo ≤ v ≤ hi.
func CountBetween(v []float64, lo, hi float64) int {
	whole, count := len(v)-len(v)%Lanes, 0
	for i := 0; i < whole; i += pieceRows * Lanes {
		count += countBetween(piece(v[:whole], i), lo, hi)
	}
	return count + countBetweenGo(v[whole:], lo, hi)
}

func countBetweenGo(v []float64, lo, hi float64) int {
	count := 0
	for _, x := range v {
		count += oneIf(lo <= x) & oneIf(x <= hi)
	}
	return count
}

// oneIf compiles to a flag move, where a branch on random data would often be mispredicted.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
