package external

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
)

// polynomials is the codec of requests to fit a polynomial in one x.
type polynomials struct {
	data  func(int) fit.Data
	reply func(int, fit.Estimate, error)
	sizes []size // of each request encoded so far
}

// size is the number of observations and of coefficients in a request.
type size struct{ n, p int }

func (c *polynomials) appendRequest(b []byte, id int) ([]byte, error) {
	d := c.data(id)
	switch {
	case len(d.MoreX) > 0 || d.NoIntercept:
		return nil, errors.New("the protocol covers only polynomials in one x")
	case slices.ContainsFunc(d.X, notFinite) || slices.ContainsFunc(d.Y, notFinite):
		return nil, errors.New("its data hold NaN or infinity")
	}
	c.sizes = append(c.sizes, size{len(d.X), d.Degree + 1})
	return append(AppendRequest(b, id, d), '\n'), nil
}

func (c *polynomials) parse(text []byte) (answer, error) {
	r, err := parseReply(text)
	return answer{id: r.id, oddKey: r.unknown, deliver: func() error {
		if err := r.checkLengths(c.sizes[r.id].p); err != nil {
			return err
		}
		e, failure := r.estimate(c.sizes[r.id])
		c.reply(r.id, e, failure)
		return nil
	}}, err
}

// A reply is one line from the program, as it was sent.
type reply struct {
	id                            int
	w, beta, se, df, lower, upper []float64
	failure                       string
	unknown                       string // a warning of a key that the protocol does not have
}

// A field is one of the numeric parts of a reply.
type field struct {
	key    string
	values *[]float64
	scalar bool
}

func (r *reply) fields() []field {
	return []field{
		{"w", &r.w, false}, {"beta", &r.beta, true}, {"se", &r.se, false},
		{"df", &r.df, true}, {"lower", &r.lower, false}, {"upper", &r.upper, false},
	}
}

func parseReply(text []byte) (reply, error) {
	e, err := parseEnvelope(text)
	r := reply{id: e.id, failure: e.failure}
	if err != nil || r.failure != "" {
		return r, err
	}
	for _, f := range r.fields() {
		*f.values, err = parseNumbers(e.fields.take(f.key), maxNumbers)
		if err != nil {
			return reply{}, fmt.Errorf("%q %w", f.key, err)
		}
	}
	r.unknown = e.fields.oddKey("a reply may hold id, w, beta, se, df, lower, upper and error")
	return r, nil
}

// checkLengths reports a reply that does not suit p coefficients.
func (r *reply) checkLengths(p int) error {
	switch {
	case r.failure != "":
		return nil
	case r.w == nil:
		return errors.New(`it has neither "w" nor "error"`)
	case (r.lower == nil) != (r.upper == nil):
		return errors.New(`"lower" and "upper" must come together`)
	}
	for _, f := range r.fields() {
		switch n := len(*f.values); {
		case f.scalar && n > 1:
			return fmt.Errorf("%q must be one number, but holds %d", f.key, n)
		case !f.scalar && n != 0 && n != p:
			return fmt.Errorf("%q has length %d, but degree %d needs %d, the constant term first", f.key, n, p-1, p)
		}
	}
	return nil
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
