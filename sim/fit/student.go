package fit

import (
	"cmp"
	"errors"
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

	normal, best, start tlik.Point

	w, se        []float64
	beta, logLik float64
}

func newStudent(argument string) (Estimator, error) {
	nu, err := strconv.ParseFloat(argument, 64)
	if err != nil || !(nu > 0) || math.IsInf(nu, 1) {
		return nil, fmt.Errorf("estimator %q needs a positive number of degrees of freedom, as in t:4; plain t estimates them", "t:"+argument)
	}
	return &student{nu: nu}, nil
}

func newFreeStudent(string) (Estimator, error) { return new(student), nil }

// Check refuses sizes at which the likelihood has no maximum: a curve through p
// of the points then gains more from a shrinking scale than the others lose.
func (e *student) Check(n, p int) error {
	if n <= p {
		return fmt.Errorf("a t fit of %d coefficients needs more than %d observations; add data or lower the degree", p, p)
	}
	if least := float64(p) / float64(n-p); e.nu != 0 && e.nu <= least {
		return fmt.Errorf("t:%g has no maximum with %d observations and %d coefficients; use ν above p/(n−p) = %.4g, or more data", e.nu, n, p, least)
	}
	return nil
}

func (e *student) Fit(d Data) (Estimate, error) {
	anchor, err := e.absolute.solve(d)
	if err != nil {
		return Estimate{}, err
	}
	n, p := len(d.Y), len(anchor.w)
	if err := e.Check(n, p); err != nil {
		return Estimate{}, err
	}
	e.w, e.se = sized(e.w, p), sized(e.se, p)
	// The heaviest tail to try. When ν is estimated it keeps well clear of p/(n−p).
	nu := cmp.Or(e.nu, max(1, 2*float64(p)/float64(n-p)))
	if floats.Norm(anchor.Residuals, math.Inf(1)) <= 64*anchor.Rounding {
		copy(e.w, anchor.w)
		clear(e.se)
		return e.estimate(0, math.Inf(1), cmp.Or(e.nu, math.Inf(1)), e.nu == 0), nil
	}
	if float64(anchor.Zeros) >= nu*float64(n-anchor.Zeros) {
		return Estimate{}, notConverged(tlik.ErrUnbounded)
	}

	e.plane = plane{&e.absolute.linear.basis, anchor}
	e.climber.Reset(&e.plane, n, p, anchor.Rounding/16)
	if err := e.maximise(anchor, 1/nu); err != nil {
		return Estimate{}, notConverged(err)
	}
	interior := e.nu == 0 && e.best.Eta > 0 && e.best.Eta < 1/nu
	if err := e.climber.StandardErrors(e.se, &e.best, interior); err != nil {
		return Estimate{}, notConverged(err)
	}
	e.plane.coefficients(e.w, e.best.At)
	if e.best.Eta < 1/nu {
		nu = 1 / e.best.Eta
	}
	return e.estimate(e.best.Scale, e.best.LogLik, nu, e.nu == 0 && !interior), nil
}

// maximise leaves the highest point in e.best.
func (e *student) maximise(anchor absoluteSolution, eta float64) error {
	n, p := len(anchor.Residuals), len(anchor.w)
	ls := &e.absolute.linear
	e.normal.At = sized(e.normal.At, p)
	floats.SubTo(e.normal.At, ls.coords, anchor.Coords)
	e.normal.Scale = math.Sqrt(basis.Dot(ls.residuals, ls.residuals) / float64(n))

	e.best.LogLik = math.Inf(-1)
	var failure error
	try := func() {
		e.start.Eta = eta
		if err := e.climber.Climb(&e.start); err != nil {
			failure = cmp.Or(failure, err)
			if errors.Is(err, tlik.ErrUnbounded) {
				e.best.LogLik = math.Inf(1)
			}
		} else if e.start.LogLik > e.best.LogLik {
			e.best.Set(&e.start)
		}
	}
	e.start.Set(&e.normal)
	try()
	clear(e.start.At)
	e.start.Scale = typicalSize(anchor.Residuals, anchor.Rounding)
	try()
	if math.IsInf(e.best.LogLik, 0) {
		return failure
	}
	if e.nu != 0 {
		return nil
	}
	e.start.Set(&e.best)
	return e.climber.EstimateNu(&e.best, &e.normal, &e.start)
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

// A plane is the surface of a linear model. It names a curve by its distance
// from a robust fit, so that neither a large signal nor a wild outlier adds
// fresh rounding error at each step.
type plane struct {
	basis  *basis.Basis
	anchor absoluteSolution
}

func (s *plane) Residuals(dst, at []float64) {
	copy(dst, s.anchor.Residuals)
	for k, q := range s.basis.Q {
		floats.AddScaled(dst, -at[k], q)
	}
}

func (s *plane) Tangent([]float64) (*basis.Basis, error) { return s.basis, nil }

func (s *plane) Move(dst, at, step []float64) { floats.AddTo(dst, at, step) }

func (s *plane) coefficients(w, at []float64) {
	s.basis.Coefficients(w, at)
	floats.Add(w, s.anchor.w)
}
