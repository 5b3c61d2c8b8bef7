package estimatortest

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim/tally"
)

// widths sets the errors that an estimator reports beside the spread of its estimates.
// Under valid nothing else notices intervals that are far too wide, since they cover.
type widths []struct {
	estimates tally.Moments
	// reported sums the standard errors, or else those that the limits imply.
	reported float64
}

func (w *widths) add(std *standard.Standard, t *standard.Trial) {
	got := t.Got
	if std.Expect != standard.Valid || t.Failure != nil || len(got.SE)+len(got.Lower) == 0 {
		return
	}
	if *w == nil {
		*w = make(widths, t.P())
	}
	for j, v := range got.W {
		of := &(*w)[j]
		of.estimates.Add(v)
		if len(got.Lower) == 0 {
			of.reported += got.SE[j]
			continue
		}
		of.reported += (got.Upper[j] - got.Lower[j]) / (2 * std.CriticalValue(t.Data.Level, float64(t.N()-t.P())))
	}
}

// tooWide warns of the widest intervals, if chance cannot account for them.
func (s *session) tooWide() []string {
	const most = 2
	var warning []string
	widest := 0.0
	for _, c := range s.cases {
		for j, of := range c.widths {
			n := float64(of.estimates.N)
			ratio := of.reported / n / math.Sqrt(measure.Variance(of.estimates))
			// The logarithm of a sample's SD has an error of about 1/√(2n).
			if n < 10 || !(ratio > max(widest, most*math.Exp(5/math.Sqrt(2*n)))) {
				continue
			}
			size := fmt.Sprintf("%.3g times as wide as the spread of w%d calls for", ratio, j)
			if math.IsInf(of.reported, 0) {
				size = "unbounded"
			}
			widest, warning = ratio, []string{fmt.Sprintf("Your intervals are %s, in the case %q. "+
				"That is no fault under valid, but they cover only by saying little.", size, c.Name)}
		}
	}
	return warning
}
