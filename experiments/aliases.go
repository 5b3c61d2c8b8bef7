package experiments

import (
	"math"

	"github.com/mlesim/mlesim/experiments/result"
)

// The plain data of studies and results, which package result describes.
type (
	Label   = result.Label
	Measure = result.Measure
	Number  = result.Number
	Row     = result.Row
	Setting = result.Setting
	Verdict = result.Verdict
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
)

// NewRow is [result.NewRow].
func NewRow(scenario Label, estimator, target string, measure Measure) Row {
	return result.NewRow(scenario, estimator, target, measure)
}

// NumberSetting is [result.NumberSetting].
func NumberSetting(name string, value float64) Setting { return result.NumberSetting(name, value) }

var undefined = Number(math.NaN())

func formatNumber(v float64) string { return NumberSetting("", v).Value }
