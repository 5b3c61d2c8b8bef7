package result

import "encoding/json"

// A Verdict says whether a figure agrees with theory.
type Verdict string

// The verdicts. A biased estimator passes if its bias is what theory says.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	None Verdict = "none" // there are no grounds for a test
)

// A Measure names a property of an estimator. The names follow Morris, White
// and Crowther (2019), Statistics in Medicine 38:2074–2102, in meaning.
type Measure string

// The measures. Shares and relative measures are fractions, not percentages.
const (
	Mean              Measure = "mean"
	Bias              Measure = "bias"
	RelativeBias      Measure = "relative_bias"
	SD                Measure = "sd"
	MSE               Measure = "mse"
	RMSE              Measure = "rmse"
	Coverage          Measure = "coverage"
	Failures          Measure = "failures"
	RelativePrecision Measure = "relative_precision"
	ModelSE           Measure = "model_se"
	RelativeSEError   Measure = "relative_se_error"
	CoverageDebiased  Measure = "coverage_debiased"
	Power             Measure = "power"
	// Width is the mean width of the intervals.
	Width Measure = "width"
	// The medians of estimate − truth, and of its size. They settle even where
	// the mean and the spread do not.
	MedianBias     Measure = "median_bias"
	MedianAbsError Measure = "median_abs_error"
)

// A Row is one measured figure beside its theory. Claim, Scenario, Estimator,
// Target and Measure together identify it.
type Row struct {
	Claim     string `json:"claim,omitempty"`
	Scenario  Label  `json:"scenario"`
	Estimator string `json:"estimator"`
	// Target is what is estimated: for a curve "beta", "w0", "w1", ...
	Target  string  `json:"target"`
	Measure Measure `json:"measure"`
	// Trials counts the trials behind this figure.
	Trials int64 `json:"trials"`

	// Truth is the true value of the target. Under a misspecified fit it is the
	// coefficient of the best approximation to the true curve.
	Truth Number `json:"truth"`
	Value Number `json:"value"`
	// MCSE is the Monte Carlo standard error of Value.
	MCSE   Number `json:"mcse"`
	Theory Number `json:"theory"`
	// Approximate says that Theory holds only as n grows, and so is not tested.
	Approximate bool `json:"approximate,omitempty"`
	// AtNull marks a row of power whose truth is the null, so that it is the size of the test.
	AtNull bool `json:"at_null,omitempty"`

	// Test names the fact that PValue tests. Rows of one claim and scenario
	// with the same Test are one fact, and share one part of alpha.
	Test string `json:"test,omitempty"`
	// PValue is two-sided unless Test says otherwise.
	PValue  Number  `json:"p_value"`
	Verdict Verdict `json:"verdict"`
	// Note gives the reason for whatever is undefined, approximate or conditional.
	Note string `json:"note,omitempty"`
	// Reason is for programs what Note is for people, where it has a code.
	Reason Reason `json:"reason,omitempty"`

	// Checks is empty unless the row has a known answer. It then holds every test
	// of the row, with theory's first. Verdict is the worst of theirs, and Test and
	// PValue are of the one with the least p-value. Theory is never a known answer.
	Checks []Check `json:"checks,omitempty"`
}

// A Reason is the code of what qualifies a row. Later versions may add more.
type Reason string

// The reasons.
const (
	// ReasonConditional marks a figure over only the trials that gave an
	// estimate. The first clause of the note says so.
	ReasonConditional Reason = "conditional"
	// ReasonCommon marks a figure over only the trials that all estimators
	// finished. The first clause of the note says so.
	ReasonCommon Reason = "common"
	// ReasonPartlyDefined marks a measure of the user's own that some trials leave undefined.
	ReasonPartlyDefined Reason = "partly_defined"
	// ReasonRounding marks a figure that rounding error may have spoilt.
	ReasonRounding Reason = "rounding"
	// ReasonTooFewTrials marks a figure that more trials would give a verdict.
	ReasonTooFewTrials Reason = "too_few_trials"
	// ReasonApproximateTest marks a verdict whose test holds only for many trials.
	ReasonApproximateTest Reason = "approximate_test"
	// ReasonUnsettled marks a figure that a few trials dominate. Neither it nor
	// its Monte Carlo error may settle as trials grow, so it supports no conclusion.
	ReasonUnsettled Reason = "unsettled"
	// ReasonReference marks the estimator that the others are compared with.
	ReasonReference Reason = "reference"
	// ReasonAbsent marks a known answer that found no figure, and a row that is
	// there only to say so.
	ReasonAbsent Reason = "absent"
	// ReasonUndefined marks a compared figure that one side or both leave undefined.
	ReasonUndefined Reason = "undefined"
)

// NewRow returns a row with every figure undefined and no verdict.
func NewRow(scenario Label, estimator, target string, measure Measure) Row {
	return Row{
		Scenario: scenario, Estimator: estimator, Target: target, Measure: measure,
		Truth: undefined, Value: undefined, MCSE: undefined, Theory: undefined, PValue: undefined, Verdict: None,
	}
}

// UnmarshalJSON leaves a figure whose key is missing undefined, not zero.
func (r *Row) UnmarshalJSON(data []byte) error {
	type fields Row
	*r = NewRow(nil, "", "", "")
	r.Verdict = ""
	return json.Unmarshal(data, (*fields)(r))
}
