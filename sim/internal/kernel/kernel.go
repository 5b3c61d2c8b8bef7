// Package kernel holds the inner loops of the fast engine: random draws, least-squares fits and sums over trials.
//
// Trials are handled Lanes at a time, side by side: element i of trial first+l is v[i*Lanes+l], where first is a
// multiple of Lanes. A "row" is the Lanes values that share one i.
//
// Each loop exists twice, as AVX2 assembly (written by the program in gen) and as portable Go (the functions named
// ...Go), and the two give the same bits. For that, every product that feeds a sum is either math.FMA or wrapped in
// float64(), since the compiler may otherwise fuse it on one architecture and not on another. The assembly is chosen at
// run time; GODEBUG=cpu.avx2=off or the build tag purego turns it off. The scheduler cannot preempt assembly, so long
// inputs reach it in pieces.
package kernel

// Lanes is the number of trials that are drawn and fitted together.
const Lanes = 8

// A row holds one value for each lane.
type row = [Lanes]float64

// pieceRows is the most rows that one call of an inner loop takes: 16 kB, which stays in the first-level cache.
// Sums restart in each piece, which also keeps their rounding error small at large n.
const pieceRows = 256

// piece returns the part of v that starts at element from and fits in one call of an inner loop.
func piece(v []float64, from int) []float64 {
	return v[from:min(from+pieceRows*Lanes, len(v))]
}

// rowAt returns row i of v.
func rowAt(v []float64, i int) *row {
	return (*row)(v[i*Lanes : i*Lanes+Lanes])
}

// Columns receives the fits of a run of trials.
type Columns struct {
	W   [][]float64 // W[j][trial] estimates coefficient j
	RSS []float64   // RSS[trial] is the residual sum of squares
	Var [][]float64 // Var[j][trial] is element j of the diagonal of (XᵀX)⁻¹; only Redrawn writes it
}

// Path names the code in use: "avx2" or "portable".
func Path() string {
	if useAVX2 {
		return "avx2"
	}
	return "portable"
}

// require guards the assembly, which checks no bounds, against a caller's mistake.
func require(ok bool, what string) {
	if !ok {
		panic("kernel: " + what)
	}
}

// hasRoom reports whether each of the first p columns has Lanes elements from at on.
func hasRoom(columns [][]float64, p, at int) bool {
	for _, column := range columns[:p] {
		if at < 0 || at > len(column)-Lanes {
			return false
		}
	}
	return true
}

// unshared allocates size values on cache lines of their own, so that workers never write to the same line. Go aligns
// an allocation whose size is a multiple of 128 bytes at least to a line.
func unshared(size int) []float64 {
	return make([]float64, (size+15)&^15)[:size]
}
