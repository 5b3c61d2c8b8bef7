package fit

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit/internal/tlik"
	"github.com/mlesim/mlesim/sim/internal/basis"
)

// student maximises the likelihood of Student t noise. That can have several
// local maxima, so it climbs from several curves and keeps the highest.
type student struct {
	nu float64 // 0 if it is to be estimated

	absolute absoluteSolver
	plane    plane
	climber  tlik.Climber

	starts       [2]tlik.Point
	normal, best tlik.Point
	tied         bool // another maximum is as high as best
	// tangent is the basis at the last fit, or nil if that had no noise.
	tangent     *basis.Basis
	freeNu      bool
	combination combination

	w, se        []float64
	beta, logLik float64
}

func newStudent(argument string) (Estimator, error) {
	nu, err := strconv.ParseFloat(argument, 64)
	if err != nil || !(nu > 0) || math.IsInf(nu, 1) {
		return nil, fmt.Errorf("estimator %q needs a positive number of degrees of freedom, as in t:4; "+
			"plain t estimates them", "t:"+argument)
	}
	return &student{nu: nu}, nil
}

func newFreeStudent(string) (Estimator, error) { return new(student), nil }

// Check refuses sizes at which the likelihood has no maximum: a curve through p
// of the points then gains more from a shrinking scale than the others lose.
func (e *student) Check(n, p int) error {
	if n <= p {
		return fmt.Errorf("a t fit of %d coefficients needs more than %d observations; add data or lower the degree",
			p, p)
	}
	if least := float64(p) / float64(n-p); e.nu != 0 && e.nu <= least {
		return fmt.Errorf("t:%g has no maximum with %d observations and %d coefficients; "+
			"use ν above p/(n−p) = %.4g, or more data", e.nu, n, p, least)
	}
	return nil
}

func (e *student) Fit(d Data) (Estimate, error) {
	anchor, err := e.absolute.solve(d)
	if curve := &e.absolute.curve; err != nil && err != errWeighted && d.needsSearch() && curve.converged {
		anchor, err = curve.settle()
	}
	if err != nil {
		return Estimate{}, err
	}
	n, p := len(d.Y), len(anchor.w)
	if err := e.Check(n, p); err != nil {
		return Estimate{}, err
	}
	e.w, e.se = basis.Sized(e.w, p), basis.Sized(e.se, p)
	// The heaviest tail to try. When ν is estimated it keeps well clear of p/(n−p).
	nu := cmp.Or(e.nu, max(1, 2*float64(p)/float64(n-p)))
	if floats.Norm(anchor.Residuals, math.Inf(1)) <= 64*anchor.Rounding {
		copy(e.w, anchor.w)
		clear(e.se)
		e.tangent = nil
		return e.estimate(0, math.Inf(1), cmp.Or(e.nu, math.Inf(1)), e.nu == 0), nil
	}
	if float64(anchor.Zeros) >= nu*float64(n-anchor.Zeros) {
		return Estimate{}, notConverged(tlik.ErrUnbounded)
	}

	e.begin(d, anchor, 1/nu)
	interior, err := e.maximise()
	if err != nil {
		return Estimate{}, notConverged(err)
	}
	copy(e.w, e.best.At)
	if !d.needsSearch() {
		e.plane.basis.Coefficients(e.w, e.best.At)
		floats.Add(e.w, anchor.w)
	}
	if e.best.Eta < 1/nu {
		nu = 1 / e.best.Eta
	}
	est := e.estimate(e.best.Scale, e.best.LogLik, nu, e.nu == 0 && !interior)
	est.Tied = e.tied
	return est, nil
}

// begin sets up the surface, and two starts on it: the fits by least squares
// and by least absolute deviations.
func (e *student) begin(d Data, anchor absoluteSolution, eta float64) {
	n, p := len(d.Y), len(anchor.w)
	squares, absolute := &e.starts[0], &e.starts[1]
	squares.At, absolute.At = basis.Sized(squares.At, p), basis.Sized(absolute.At, p)
	if !d.needsSearch() {
		linear := &e.absolute.linear
		e.plane = plane{&linear.basis, anchor.Residuals}
		e.climber.Reset(&e.plane, n, p, anchor.Rounding/16)
		floats.SubTo(squares.At, linear.coords, anchor.Coords)
		clear(absolute.At)
	} else {
		e.climber.Reset(&e.absolute.curve.surface, n, p, anchor.Rounding/16)
		copy(squares.At, e.absolute.curve.start)
		copy(absolute.At, anchor.w)
	}
	squares.Eta, squares.Scale = eta, e.climber.RootMeanSquare(squares.At)
	absolute.Eta, absolute.Scale = eta, typicalSize(anchor.Residuals, anchor.Rounding)
	e.normal.Set(squares)
}

// maximise sets e.best, e.tied and e.se, and reports whether ν was found inside its range.
func (e *student) maximise() (interior bool, err error) {
	if e.tied, err = e.climber.Maximise(&e.best, e.starts[:]); err != nil {
		return false, err
	}
	if e.nu == 0 {
		heaviest := e.best.Eta
		if err := e.climber.EstimateNu(&e.best, &e.normal); err != nil {
			return false, err
		}
		interior = e.best.Eta > 0 && e.best.Eta < heaviest
		// Lighter tails may have merged the two maxima.
		if e.tied = e.tied && e.best.Eta > 0; e.tied && interior {
			e.starts[0].Set(&e.best)
			tied, err := e.climber.Maximise(&e.starts[1], e.starts[:1])
			e.tied = tied || err != nil
		}
	}
	err = e.climber.StandardErrors(e.se, &e.best, interior)
	e.tangent, e.freeNu = e.climber.Tangent(), interior
	return interior, err
}

func (e *student) CombinedSE(factors []float64) float64 {
	if e.tangent == nil {
		return 0
	}
	return e.climber.Deviation(e.combination.of(e.tangent, factors), &e.best, e.freeNu)
}

func (e *student) estimate(scale, logLik, nu float64, atLimit bool) Estimate {
	e.logLik = logLik
	est := Estimate{W: e.w, SE: e.se, LogLik: &e.logLik, Scale: scale, Nu: nu, NuAtLimit: atLimit}
	if nu > 2 {
		e.beta = scale * scale / (1 - 2/nu)
		est.Beta = &e.beta
	}
	return est
}

// typicalSize is the geometric mean of the residuals that are not zero.
func typicalSize(residuals []float64, rounding float64) float64 {
	sum, count := 0.0, 0.0
	for _, r := range residuals {
		if r = math.Abs(r); r > rounding {
			sum, count = sum+math.Log(r), count+1
		}
	}
	return math.Exp(sum / count)
}
