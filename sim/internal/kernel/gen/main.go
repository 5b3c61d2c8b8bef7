// Gen writes the assembly of package kernel, once for AVX2 and once for AVX-512, and the functions that choose between
// them. Run it with "go generate" in that package.
//
// To add a routine, write its portable twin nameGo in package kernel, write here a function that emits the same
// operations in the same order between begin("name", ...) and end(), and list that in routines. Package kernel then has
// name, which runs the widest form that the processor has. vector.go hides the difference between the widths.
//
// Operands are in Go's order, with the destination last.
package main

import (
	"log"

	. "github.com/mmcloughlin/avo/build"
)

var routines = []func(){
	start, normals, uniforms, polynomial,
	project, residuals, transform,
	firstTerm, nextTerm, lastResiduals, expand,
	addOffsets, addPowers, countCovered, countBetween,
}

func main() {
	ConstraintExpr("!purego")
	for _, set = range []instructionSet{avx2, avx512} {
		for _, emit := range routines {
			emit()
		}
	}
	Generate()
	if err := writeDispatch(".."); err != nil {
		log.Fatal(err)
	}
}
