// Package sim draws data sets from a known truth, refits each, and tallies the
// errors. It knows no theory, so it cannot borrow the answers that it is meant
// to check; package experiments supplies those.
package sim

// An Engine is a way to draw data and to do least squares.
type Engine string

const (
	// Fast fits eight trials at a time in vector kernels. It is the default.
	Fast Engine = "fast"
	// Reference is the plain loop on gonum, with one QR factorisation per trial.
	// It has a random stream of its own, and serves as a cross-check.
	Reference Engine = "reference"
)
