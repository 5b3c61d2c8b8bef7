package standard

import (
	"fmt"
	"math"
	"slices"
)

// A Part is something that a reply can get wrong. Each builds on those before it.
type Part int

// The parts. Fit is whether there is an estimate at all.
const (
	Fit Part = iota
	W
	Beta
	SE
	DF
	Interval
	PValue
	Predicted
	PredictedSE
	Prediction // the limits for a new observation
	Parts
)

func (p Part) String() string {
	return [Parts]string{
		"fit", "w", "beta", "se", "df", "interval", "p_values", "predicted", "predicted_se", "prediction",
	}[p]
}

// IsLimits reports whether the part holds lower limits, and then upper ones.
func (p Part) IsLimits() bool { return p == Interval || p == Prediction }

// lists returns where a reply keeps the part, if that is not a single number.
func (p Part) lists(r *Reply) []*[]float64 {
	switch p {
	case W:
		return []*[]float64{&r.W}
	case SE:
		return []*[]float64{&r.SE}
	case Interval:
		return []*[]float64{&r.Lower, &r.Upper}
	case PValue:
		return []*[]float64{&r.PValues}
	case Predicted:
		return []*[]float64{&r.Predicted}
	case PredictedSE:
		return []*[]float64{&r.PredictedSE}
	case Prediction:
		return []*[]float64{&r.PredictionLower, &r.PredictionUpper}
	}
	return nil
}

// Of returns a copy of the numbers that make up the part.
func (p Part) Of(r Reply) (values []float64) {
	switch {
	case p == Beta && r.Beta != nil:
		return []float64{*r.Beta}
	case p == DF && r.DF != 0:
		return []float64{r.DF}
	}
	for _, list := range p.lists(&r) {
		values = append(values, *list...)
	}
	return values
}

// Map puts the result of f in place of each number of the part, in new memory.
func (p Part) Map(r *Reply, f func(float64) float64) {
	if p == Beta && r.Beta != nil {
		r.Beta = new(f(*r.Beta))
	}
	for _, list := range p.lists(r) {
		*list = Mapped(*list, f)
	}
}

// Drop takes the part out of a reply.
func (p Part) Drop(r *Reply) {
	switch p {
	case Beta:
		r.Beta = nil
	case DF:
		r.DF = 0
	}
	for _, list := range p.lists(r) {
		*list = nil
	}
}

// CheckLengths reports a reply that does not suit its request.
func CheckLengths(request Request, r Reply) error {
	for part := W; part < Parts; part++ {
		need, of := request.P(), "coefficients"
		if part >= Predicted {
			need, of = len(request.New), "new rows"
		}
		for _, list := range part.lists(&r) {
			if len(*list) != need && (part == W || len(part.Of(r)) > 0) {
				return fmt.Errorf("its %v has length %d, and there are %d %s", part, len(*list), need, of)
			}
		}
	}
	return nil
}

// A NotFinite is the failure that NaN or infinity in a reply stands for.
type NotFinite struct {
	Part  Part
	Value float64
}

func (e NotFinite) Error() string { return fmt.Sprintf("%v holds %v", e.Part, e.Value) }

// checkFinite drops from the reply the parts that are rightly undefined, and
// returns the failure that any other NaN stands for.
func (t *Trial) checkFinite() error {
	if math.IsInf(t.Got.DF, 1) {
		t.Got.DF = 0 // t with infinite df is z
	}
	for part := W; part < Parts; part++ {
		values := part.Of(t.Got)
		i := slices.IndexFunc(values, func(v float64) bool {
			return math.IsNaN(v) || math.IsInf(v, 0) && !part.IsLimits()
		})
		switch {
		case i < 0:
		case part != W && part != Predicted && (t.N() == t.P() || t.NoiseFree):
			part.Drop(&t.Got)
		default:
			return NotFinite{part, values[i]}
		}
	}
	return nil
}
