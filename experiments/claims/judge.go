package claims

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
)

// leastTrials is the fewest that can pass a test. With fewer it could miss an error
// as large as the SD of one trial, and its Monte Carlo error is itself unsure.
const leastTrials = 100

// judge gives the rows, the claims and the result their verdicts. Too few trials
// can fail a figure, but cannot pass it.
func judge(r *experiments.Result) {
	for i := range r.Rows {
		row := &r.Rows[i]
		if row.PValue.Defined() && row.Trials < leastTrials {
			row.Note = rows.JoinNotes(row.Note, fmt.Sprintf("a pass needs %d trials", leastTrials))
			row.Reason = result.ReasonTooFewTrials
		}
	}
	r.Judge()
	for i := range r.Claims {
		c := &r.Claims[i]
		own := table(r.Rows).where(func(row experiments.Row) bool { return row.Claim == c.Name })
		c.Verdict = own.verdict()
		if c.Verdict == experiments.Pass {
			c.RulesOut = own.rulesOut(r.Threshold())
		} else if c.Verdict == experiments.None && r.Study.Trials < leastTrials {
			c.Evidence = "The trials are too few for its figures to be quoted."
		}
	}
	passed := func(c experiments.Claim) bool { return c.Verdict == experiments.Pass }
	if r.Verdict == experiments.Pass && !slices.ContainsFunc(r.Claims, passed) {
		r.Verdict = experiments.None
	}
}

// verdict passes a claim only if each measure of each target has passed in some
// scenario. An identity that holds says nothing of the means beside it.
func (t table) verdict() experiments.Verdict {
	overall := experiments.Overall(t)
	unsupported := func(row experiments.Row) bool {
		return row.Reason == result.ReasonTooFewTrials &&
			experiments.Overall(t.of(row.Measure, row.Target)) != experiments.Pass
	}
	if overall == experiments.Pass && slices.ContainsFunc(t, unsupported) {
		return experiments.None
	}
	return overall
}

// rulesOut says which errors would have failed the rows that passed.
func (t table) rulesOut(threshold float64) string {
	var measures []experiments.Measure
	errors := map[experiments.Measure][]float64{}
	var sentences []string
	for _, row := range t {
		switch {
		case row.Verdict != experiments.Pass:
		case !row.PValue.Defined():
			sentences = []string{"Any gap in an identity beyond its tolerance, in the data sets tried."}
		default:
			if errors[row.Measure] == nil {
				measures = append(measures, row.Measure)
			}
			errors[row.Measure] = append(errors[row.Measure], detectable(row, threshold))
		}
	}
	var parts []string
	for _, m := range measures {
		least, most := twoDigits(slices.Min(errors[m])), twoDigits(slices.Max(errors[m]))
		parts = append(parts, strings.Join(slices.Compact([]string{least, most}), " to ")+" in "+spokenMeasure(m))
	}
	if len(parts) > 0 {
		sentences = append(sentences, "99 times in 100, an error of about "+strings.Join(parts, ", or ")+".")
	}
	return strings.Join(sentences, " ")
}

var spoken = strings.NewReplacer("_", " ", "mse", "MSE", "sd", "SD")

func spokenMeasure(m experiments.Measure) string { return spoken.Replace(string(m)) }

func twoDigits(v float64) string {
	decimals := max(0, 1-int(math.Floor(math.Log10(v))))
	return fmt.Sprintf("%.*f", decimals, v)
}

// shares lists the measures that count trials, and have an exact binomial test.
var shares = []experiments.Measure{experiments.Coverage, shareBelow, jointShare, sameSide}

// detectable returns the error in a row's figure that its test would catch 99
// times in 100, in the figure's own units.
func detectable(row experiments.Row, threshold float64) float64 {
	// An error in a skewed figure, or one that scales it, is harder to catch than
	// the normal law says. This allows for a χ² with one degree of freedom a trial.
	shift := check.DetectableShift(threshold) * (1 + 3/math.Sqrt(float64(row.Trials)))
	se := float64(row.MCSE)
	switch {
	case row.Measure == experiments.RelativePrecision:
		gain := 1 + float64(row.Value)
		return margin + gain*math.Expm1(shift*se/gain)
	case row.Reason == result.ReasonApproximateTest && row.PValue < 1:
		// The test may have divided by a bound above the Monte Carlo error, which its z gives back.
		se = math.Abs(float64(row.Value-row.Theory)) / dist.NormalAbove(float64(row.PValue)/2)
	case row.Reason != result.ReasonApproximateTest && slices.Contains(shares, row.Measure):
		return detectableShare(float64(row.Theory), row.Trials, threshold)
	}
	return shift * se
}

// detectableShare returns the distance from the expected share beyond which the
// binomial test catches any true share, on either side.
func detectableShare(expected float64, trials int64, threshold float64) float64 {
	return max(detectableDrop(expected, trials, threshold), detectableDrop(1-expected, trials, threshold))
}

// detectableDrop does so for a share that is too low. It is all of the share if
// even a count of 0 would pass.
func detectableDrop(expected float64, trials int64, threshold float64) float64 {
	const steps = 1 << 20
	atMost := func(hits int, share float64) float64 {
		return dist.Binomial(float64(hits), float64(trials), share).Lower
	}
	leastPassing := sort.Search(int(trials), func(hits int) bool { return atMost(hits, expected) > threshold/2 })
	if leastPassing == 0 {
		return expected
	}
	drop := func(step int) float64 { return expected * float64(step) / steps }
	return drop(sort.Search(steps, func(step int) bool {
		return atMost(leastPassing-1, expected-drop(step)) >= 1-check.MissRate
	}))
}
