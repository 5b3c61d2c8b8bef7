package experiments

import (
	"time"

	"github.com/mlesim/mlesim/experiments/result"
)

// The plain data of studies and results, which package result describes.
type (
	Change           = result.Change
	ChangeStatus     = result.ChangeStatus
	Claim            = result.Claim
	ComparedResult   = result.ComparedResult
	Comparison       = result.Comparison
	CurveFit         = result.CurveFit
	Curves           = result.Curves
	Estimate         = result.Estimate
	Expectation      = result.Expectation
	Fan              = result.Fan
	FitPicture       = result.FitPicture
	FitTask          = result.FitTask
	Histogram        = result.Histogram
	InputError       = result.InputError
	Intervals        = result.Intervals
	Label            = result.Label
	Measure          = result.Measure
	Number           = result.Number
	Outcome          = result.Outcome
	Picture          = result.Picture
	Result           = result.Result
	Row              = result.Row
	RunInfo          = result.RunInfo
	RunningBias      = result.RunningBias
	SequenceScenario = result.SequenceScenario
	SequenceStudy    = result.SequenceStudy
	Setting          = result.Setting
	Source           = result.Source
	Study            = result.Study
	Summary          = result.Summary
	TestCase         = result.TestCase
	TestCheck        = result.TestCheck
	TestExample      = result.TestExample
	TestReport       = result.TestReport
	Truth            = result.Truth
	Verdict          = result.Verdict
)

// The verdicts.
const (
	Pass = result.Pass
	Fail = result.Fail
	None = result.None
)

// The measures.
const (
	Mean              = result.Mean
	Bias              = result.Bias
	RelativeBias      = result.RelativeBias
	SD                = result.SD
	MSE               = result.MSE
	RMSE              = result.RMSE
	Coverage          = result.Coverage
	Failures          = result.Failures
	RelativePrecision = result.RelativePrecision
	ModelSE           = result.ModelSE
	RelativeSEError   = result.RelativeSEError
	CoverageDebiased  = result.CoverageDebiased
	Power             = result.Power
	Width             = result.Width
	MedianBias        = result.MedianBias
	MedianAbsError    = result.MedianAbsError
	Mismatches        = result.Mismatches
	Violations        = result.Violations
)

// The kinds of Change.
const (
	Unmoved  = result.Unmoved
	Moved    = result.Moved
	Lost     = result.Lost
	Added    = result.Added
	Unjudged = result.Unjudged
)

// The objectives of a sequence study.
const (
	Autoregressive = result.Autoregressive
	Masked         = result.Masked
	Permutation    = result.Permutation
)

// NewRow is [result.NewRow].
func NewRow(scenario Label, estimator, target string, measure Measure) Row {
	return result.NewRow(scenario, estimator, target, measure)
}

// NumberSetting is [result.NumberSetting].
func NumberSetting(name string, value float64) Setting { return result.NumberSetting(name, value) }

// NewResult is [result.New].
func NewResult(kind string, study Study, workers int, started time.Time) *Result {
	return result.New(kind, study, workers, started)
}

// Overall is [result.Overall].
func Overall(rows []Row) Verdict { return result.Overall(rows) }

// Version returns the version of mlesim that is running.
func Version() string { return result.Version() }
