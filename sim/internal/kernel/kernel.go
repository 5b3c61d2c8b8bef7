// Package kernel holds the inner loops of the fast engine: random draws, least-squares fits and sums over trials.
//
// Trials are handled in batches, side by side: element i of trial first+l is v[i*width+l], where width is a multiple
// of Lanes. A "row" is the values that share one i. The width changes the speed, and never a trial's bits.
//
// Each loop exists as portable Go (the functions named ...Go), and as AVX2 and AVX-512 assembly. The program in gen
// writes that, and the function that chooses. All three give the same bits. For that, every product that feeds a sum
// is either math.FMA or wrapped in float64(), since the compiler may otherwise fuse it on one architecture and not on
// another. GODEBUG=cpu.avx512f=off selects AVX2, and cpu.avx2=off or the build tag purego the portable code.
// The scheduler cannot preempt assembly, so long inputs reach it in pieces.
package kernel

import "github.com/mlesim/mlesim/sim/internal/vec"

//go:generate go run -C gen . -out ../loops_amd64.s -stubs ../loops_amd64.go -pkg kernel

const (
	// Lanes is the width of the narrowest batch.
	Lanes = 8
	// maxWidth is that of the widest.
	maxWidth = 64
)

// Width returns the quickest width for trials of n values, a power of two. Short trials go many at a time, to spread
// the cost of a call, so long as they fit in the first-level cache. AVX-512 wants 16 while the second level holds them.
func Width(n int) int {
	width := Lanes
	if active == avx512 && n <= 4096 {
		width = 2 * Lanes
	}
	for width < maxWidth && 2*width*n <= pieceRows*Lanes {
		width *= 2
	}
	return width
}

func requireWidth(width int) {
	require(width > 0 && width <= maxWidth && width%Lanes == 0, "the width must be a multiple of Lanes up to 64")
}

// A row holds one value for each lane.
type row = [Lanes]float64

// pieceRows is the most rows that one call of an inner loop takes: 16 kB of Lanes, which stay in the first-level cache.
// Sums restart in each piece, which also keeps their rounding error small at large n.
const pieceRows = 256

// piece returns the part of v that starts at element from and fits in one call of an inner loop.
func piece(v []float64, from int) []float64 {
	return v[from:min(from+pieceRows*Lanes, len(v))]
}

// Columns receives the fits of a run of trials.
type Columns struct {
	W   [][]float64 // W[j][trial] estimates coefficient j
	RSS []float64   // RSS[trial] is the residual sum of squares
	Var [][]float64 // Var[j][trial] is element j of the diagonal of (XᵀX)⁻¹; only Redrawn writes it
}

// An instructionSet selects one form of the inner loops. Each set includes those before it.
type instructionSet int

const (
	portable instructionSet = iota
	avx2
	avx512
)

func (s instructionSet) String() string { return [...]string{"portable", "avx2", "avx512"}[s] }

// active is the instruction set in use. Only tests change it.
var active = instructionSet(vec.Widest())

// Path names the code in use: "avx512", "avx2" or "portable".
func Path() string { return active.String() }

// require guards the assembly, which checks no bounds, against a caller's mistake.
func require(ok bool, what string) {
	if !ok {
		panic("kernel: " + what)
	}
}

// hasRoom reports whether each of the first p columns has width elements from at on.
func hasRoom(columns [][]float64, p, at, width int) bool {
	for _, column := range columns[:p] {
		if at < 0 || at > len(column)-width {
			return false
		}
	}
	return true
}
