package external

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/fit"
)

// RegressBatch is [Program.FitBatch] for the requests of `mlesim test`. A Reply is
// handed on as it was sent, even with NaN, so err is set only for an error reply.
func (p *Program) RegressBatch(
	ctx context.Context, count int, request func(i int) Request, answer func(i int, r Reply, err error),
) error {
	c := &regressions{
		tested:  true,
		request: func(i int) (Request, error) { return request(i), nil },
		deliver: func(r *reply, _ size) {
			sent, failure := r.asSent()
			answer(r.id, sent, failure)
		},
	}
	return p.converse(ctx, &batch{role: "estimator", count: count, codec: c})
}

// regressions is the codec of requests to fit a polynomial, or the columns of a matrix.
type regressions struct {
	request func(int) (Request, error)
	deliver func(*reply, size)
	// tested admits the keys of a reply that only a test reads.
	tested bool
	shapes []shape // of each request encoded so far
}

// polynomials returns the codec that a simulation of curves uses.
func polynomials(data func(int) fit.Data, answer func(int, fit.Estimate, error)) *regressions {
	request := func(i int) (Request, error) {
		d := data(i)
		if len(d.MoreX) > 0 || d.NoIntercept {
			return Request{}, errors.New("the protocol covers only polynomials in one x")
		}
		return Request{X: d.X, Y: d.Y, Degree: d.Degree, Level: d.Level}, nil
	}
	return &regressions{request: request, deliver: func(r *reply, s size) {
		e, failure := r.estimate(s)
		answer(r.id, e, failure)
	}}
}

// size is the number of observations and of coefficients in a request.
type size struct{ n, p int }

// A shape is what a reply must suit.
type shape struct {
	size
	newRows           int
	matrix, intercept bool
}

func (s shape) needs() string {
	switch {
	case !s.matrix:
		return fmt.Sprintf("degree %d needs %d, the constant term first", s.p-1, s.p)
	case s.intercept:
		return fmt.Sprintf(`"intercept" is true, so it needs %d: the intercept, and then one for each column`, s.p)
	}
	return fmt.Sprintf(`"intercept" is false, so it needs %d: one for each column`, s.p)
}

func (c *regressions) appendRequest(b []byte, id int) ([]byte, error) {
	r, err := c.request(id)
	if err != nil {
		return nil, err
	}
	holdsNaN := func(values []float64) bool { return slices.ContainsFunc(values, notFinite) }
	if slices.ContainsFunc(slices.Concat(r.Matrix, r.New, [][]float64{r.X, r.Y, r.Weights}), holdsNaN) {
		return nil, errors.New("its data hold NaN or infinity")
	}
	c.shapes = append(c.shapes, shape{size{len(r.Y), r.P()}, len(r.New), r.Matrix != nil, r.Intercept})
	return append(r.AppendLine(b, id), '\n'), nil
}

func (c *regressions) parse(text []byte) (answer, error) {
	r, err := parseReply(text, c.tested)
	return answer{id: r.id, oddKey: r.unknown, deliver: func() error {
		if err := r.checkLengths(c.shapes[r.id]); err != nil {
			return err
		}
		c.deliver(&r, c.shapes[r.id].size)
		return nil
	}}, err
}

// A reply is one line from the program, as it was sent.
type reply struct {
	id                            int
	w, beta, se, df, lower, upper []float64
	failure                       string
	unknown                       string // a warning of a key that the protocol does not have

	// These are read only if tested is set.
	tested                           bool
	pValues, predicted, predictedSE  []float64
	predictionLower, predictionUpper []float64
}

// A field is one of the numeric parts of a reply.
type field struct {
	key    string
	values *[]float64
	length length
}

// A length says how many numbers a field has.
type length int

const (
	single length = iota
	perCoefficient
	perNewRow
)

func (r *reply) fields() []field {
	fields := []field{
		{"w", &r.w, perCoefficient}, {"beta", &r.beta, single}, {"se", &r.se, perCoefficient},
		{"df", &r.df, single}, {"lower", &r.lower, perCoefficient}, {"upper", &r.upper, perCoefficient},
	}
	if !r.tested {
		return fields
	}
	return append(fields, []field{
		{"p_values", &r.pValues, perCoefficient},
		{"predicted", &r.predicted, perNewRow}, {"predicted_se", &r.predictedSE, perNewRow},
		{"prediction_lower", &r.predictionLower, perNewRow}, {"prediction_upper", &r.predictionUpper, perNewRow},
	}...)
}

func parseReply(text []byte, tested bool) (reply, error) {
	e, err := parseEnvelope(text)
	r := reply{id: e.id, failure: e.failure, tested: tested}
	if err != nil || r.failure != "" {
		return r, err
	}
	for _, f := range r.fields() {
		*f.values, err = parseNumbers(e.fields.take(f.key), maxNumbers)
		if err != nil {
			return reply{}, fmt.Errorf("%q %w", f.key, err)
		}
	}
	if len(e.fields) > 0 {
		keys := []string{"id"}
		for _, f := range r.fields() {
			keys = append(keys, f.key)
		}
		r.unknown = e.fields.oddKey("a reply may hold " + strings.Join(keys, ", ") + " and error")
	}
	return r, nil
}

// checkLengths reports a reply that does not suit its request.
func (r *reply) checkLengths(s shape) error {
	switch {
	case r.failure != "":
		return nil
	case r.w == nil:
		return errors.New(`it has neither "w" nor "error"`)
	case (r.lower == nil) != (r.upper == nil):
		return errors.New(`"lower" and "upper" must come together`)
	case s.newRows > 0 && (r.predictionLower == nil) != (r.predictionUpper == nil):
		return errors.New(`"prediction_lower" and "prediction_upper" must come together`)
	}
	for _, f := range r.fields() {
		switch n := len(*f.values); {
		case n == 0:
		case f.length == single && n > 1:
			return fmt.Errorf("%q must be one number, but holds %d", f.key, n)
		case f.length == perCoefficient && n != s.p:
			return fmt.Errorf("%q has length %d, but %s", f.key, n, s.needs())
		case f.length == perNewRow && s.newRows == 0:
			*f.values = nil // nothing was asked
		case f.length == perNewRow && n != s.newRows:
			return fmt.Errorf(`%q has length %d, but needs %d: one for each row of "new"`, f.key, n, s.newRows)
		}
	}
	return nil
}

func (r *reply) asSent() (Reply, error) {
	if r.failure != "" {
		return Reply{}, errors.New(r.failure)
	}
	sent := Reply{
		W: r.w, SE: r.se, Lower: r.lower, Upper: r.upper, PValues: r.pValues,
		Predicted: r.predicted, PredictedSE: r.predictedSE,
		PredictionLower: r.predictionLower, PredictionUpper: r.predictionUpper,
	}
	if r.beta != nil {
		sent.Beta = &r.beta[0]
	}
	if r.df != nil {
		sent.DF = r.df[0]
	}
	return sent, nil
}

// estimate returns what the reply says, or why its trial failed.
func (r *reply) estimate(s size) (fit.Estimate, error) {
	if r.failure != "" {
		return fit.Estimate{}, errors.New(r.failure)
	}
	if len(r.df) == 1 && math.IsInf(r.df[0], 1) {
		r.df = nil // t with infinite df is z
	}
	for _, f := range r.fields() {
		bad := notFinite
		if f.key == "lower" || f.key == "upper" {
			bad = math.IsNaN // an interval may be unbounded
		}
		switch i := slices.IndexFunc(*f.values, bad); {
		case i < 0:
		case s.n <= s.p && f.key != "w":
			*f.values = nil // no residual is left to estimate it from
		default:
			return fit.Estimate{}, fmt.Errorf("%s holds %v", f.key, (*f.values)[i])
		}
	}
	e := fit.Estimate{W: r.w, SE: r.se}
	if r.lower != nil && r.upper != nil {
		e.Lower, e.Upper = r.lower, r.upper
	}
	if r.beta != nil {
		e.Beta = &r.beta[0]
	}
	if r.df != nil {
		e.DF = r.df[0]
	}
	if e.DF < 0 {
		return fit.Estimate{}, fmt.Errorf("df is %v", e.DF)
	}
	return e, nil
}
