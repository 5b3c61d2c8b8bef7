// Gen writes the assembly of the packages kernel and vec, once for AVX2 and once for AVX-512, and the functions that
// choose between them. Run it with "go generate" in each.
//
// To add a routine, write its portable twin nameGo in the package, write here a function that emits the same
// operations in the same order between begin("name", ...) and end(), and list that in routines. The package then has
// name, which runs the widest form that the processor has. vector.go hides the difference between the widths.
//
// Operands are in Go's order, with the destination last.
package main

import (
	"flag"
	"log"
	"path/filepath"

	. "github.com/mmcloughlin/avo/build"
)

// routines lists those of each package.
var routines = map[string][]func(){
	"kernel": {
		start, normals, uniforms, polynomial,
		project, residuals, transform,
		firstTerm, nextTerm, lastResiduals, expand,
		addOffsets, addPowers, countCovered, countBetween,
	},
	"vec": {
		binary("add", VADDPD), binary("sub", VSUBPD), binary("mul", VMULPD), binary("div", VDIVPD),
		fill, sqrt, scale, affine, scaleAdd, mulAdd, combine, lessThan,
		products("addProducts", VADDPD), products("subProducts", VSUBPD), within, extremes, finite, whole,
		sum, dot, dots, weightedDots, cross,
		exp, logistic, logarithm,
	},
}

// target returns the package that avo's flag names.
func target() string { return flag.Lookup("pkg").Value.String() }

func main() {
	flag.Parse()
	ConstraintExpr("!purego")
	for _, set = range []instructionSet{avx2, avx512} {
		for _, emit := range routines[target()] {
			emit()
		}
	}
	Generate()
	if err := writeDispatch(filepath.Join("..", "..", target())); err != nil {
		log.Fatal(err)
	}
}
