package plots

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
)

// ZipCaption tells how to read the panels of Zip.
const ZipCaption = "Each stroke is the interval of one of the first trials, " +
	"ranked by how far it lies from the truth for its width. If the intervals are right, " +
	"about those above the dashed line miss."

// Zip draws one estimator's intervals as Morris, White and Crowther (2019) do.
func Zip(v result.Intervals, truth, level float64) chart.Panel {
	n := min(len(v.Lower), len(v.Upper))
	held := chart.Intervals{Style: chart.Style{Label: "holds the truth", Ink: chart.Grey, Faint: true}}
	missed := chart.Intervals{Style: chart.Style{Label: "misses it", Ink: chart.Alarm}}
	for i := range n {
		low, high := float64(v.Lower[i]), float64(v.Upper[i])
		to := &missed
		if low <= truth && truth <= high {
			to = &held
		}
		to.Y = append(to.Y, (float64(i)+0.5)/float64(n))
		to.Low, to.High = append(to.Low, low), append(to.High, high)
	}
	panel := chart.Panel{
		Title: fmt.Sprintf("%s: %d of %d miss", v.Estimator, len(missed.Y), n),
		X:     BulkAxis(v.Target, truth, Floats(slices.Concat(v.Lower, v.Upper))),
		Y:     chart.Axis{Label: "rank", Percent: true, Min: 0, Max: 1.01},
	}
	panel.Add(held, missed, chart.Rule{Style: chart.Style{Label: "truth"}, At: truth, Vertical: true},
		chart.Rule{Style: chart.Style{Label: "nominal coverage", Dashed: true}, At: level})
	return panel
}

// BulkAxis is centred, and clips the few values that lie much further out than the rest.
func BulkAxis(label string, centre float64, values []float64) chart.Axis {
	var distances []float64
	for _, v := range values {
		if !math.IsNaN(v) {
			distances = append(distances, math.Abs(v-centre))
		}
	}
	if len(distances) == 0 {
		return chart.Axis{Label: label}
	}
	slices.Sort(distances)
	reach := 1.05 * min(distances[len(distances)-1], 3*distances[len(distances)*9/10])
	return chart.Axis{Label: label, Min: centre - reach, Max: centre + reach}
}
