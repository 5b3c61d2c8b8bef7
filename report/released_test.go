package report_test

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/claims"
	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/report"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/sequence"
	"github.com/mlesim/mlesim/sim/tally"
)

// This file is a program written against the first release: it uses every name,
// field and method of the packages whose types are aliases, each at its
// released type. If it stops compiling, so do users' programs. Tools such as
// apidiff cannot tell that, since they take any alias to another package for a change.

func is[T any](value T) T    { return value }
func zero[T any]() (value T) { return value }

// Package experiments.
var (
	_ = map[experiments.Change]bool{}
	_ = is[*experiments.ChangeStatus](&new(experiments.Change).Status)
	_ = is[*bool](&new(experiments.Change).Exact)
	_ = is[*experiments.Number](&new(experiments.Change).Difference)
	_ = is[*experiments.Number](&new(experiments.Change).MCSE)
	_ = is[*experiments.Number](&new(experiments.Change).OldMCSE)

	_ = (*string)(new(experiments.ChangeStatus))

	_ = map[experiments.Claim]bool{}
	_ = is[*string](&new(experiments.Claim).Name)
	_ = is[*string](&new(experiments.Claim).Statement)
	_ = is[*string](&new(experiments.Claim).Formula)
	_ = is[*string](&new(experiments.Claim).Evidence)
	_ = is[*experiments.Verdict](&new(experiments.Claim).Verdict)
	_ = is[func(*experiments.Result, *experiments.Result, float64) (*experiments.Result, error)](experiments.Compare)

	_ = map[experiments.ComparedResult]bool{}
	_ = is[*string](&new(experiments.ComparedResult).Name)
	_ = is[*string](&new(experiments.ComparedResult).Kind)
	_ = is[*uint64](&new(experiments.ComparedResult).Seed)
	_ = is[*int64](&new(experiments.ComparedResult).Trials)
	_ = is[*string](&new(experiments.ComparedResult).Engine)
	_ = is[*string](&new(experiments.ComparedResult).Version)
	_ = is[*experiments.Verdict](&new(experiments.ComparedResult).Verdict)

	_ = is[*experiments.ComparedResult](&new(experiments.Comparison).Old)
	_ = is[*experiments.ComparedResult](&new(experiments.Comparison).New)
	_ = is[*[]experiments.Change](&new(experiments.Comparison).Changes)

	_ = is[*string](&new(experiments.CurveFit).Model)
	_ = is[*[]string](&new(experiments.CurveFit).XNames)
	_ = is[*string](&new(experiments.CurveFit).YName)
	_ = is[*[]string](&new(experiments.CurveFit).Terms)
	_ = is[*[]float64](&new(experiments.CurveFit).Start)
	_ = is[*string](&new(experiments.CurveFit).Estimator)
	_ = is[*fit.SEType](&new(experiments.CurveFit).SEType)
	_ = is[*int](&new(experiments.CurveFit).N)
	_ = is[*int](&new(experiments.CurveFit).Dropped)
	_ = is[*int](&new(experiments.CurveFit).DF)
	_ = is[*[]float64](&new(experiments.CurveFit).W)
	_ = is[*[]experiments.Number](&new(experiments.CurveFit).SE)
	_ = is[*[]experiments.Number](&new(experiments.CurveFit).Lower)
	_ = is[*[]experiments.Number](&new(experiments.CurveFit).Upper)
	_ = is[*float64](&new(experiments.CurveFit).Level)
	_ = is[*string](&new(experiments.CurveFit).Interval)
	_ = is[*float64](&new(experiments.CurveFit).RSS)
	_ = is[*experiments.Number](&new(experiments.CurveFit).BetaMLE)
	_ = is[*experiments.Number](&new(experiments.CurveFit).BetaUnbiased)
	_ = is[*string](&new(experiments.CurveFit).Noise)
	_ = is[**float64](&new(experiments.CurveFit).Scale)
	_ = is[**experiments.Number](&new(experiments.CurveFit).Nu)
	_ = is[*experiments.Number](&new(experiments.CurveFit).LogLik)
	_ = is[*experiments.Number](&new(experiments.CurveFit).AIC)
	_ = is[*experiments.Number](&new(experiments.CurveFit).BIC)
	_ = is[*experiments.Number](&new(experiments.CurveFit).Condition)
	_ = is[*[]experiments.Number](&new(experiments.CurveFit).Inflation)
	_ = is[**experiments.Result](&new(experiments.CurveFit).Simulation)
	_ = is[*experiments.FitPicture](&new(experiments.CurveFit).Picture)

	_ = is[*[]experiments.Number](&new(experiments.Curves).Grid)
	_ = is[*[]experiments.Number](&new(experiments.Curves).Truth)
	_ = is[*[]experiments.Number](&new(experiments.Curves).Lower)
	_ = is[*[]experiments.Number](&new(experiments.Curves).Upper)
	_ = is[*[]experiments.Number](&new(experiments.Curves).X)
	_ = is[*[]experiments.Number](&new(experiments.Curves).Y)
	_ = is[*[]experiments.Fan](&new(experiments.Curves).Fans)

	_ = is[*experiments.Label](&new(experiments.Estimate).Scenario)
	_ = is[*string](&new(experiments.Estimate).Estimator)
	_ = is[*string](&new(experiments.Estimate).Target)
	_ = is[*string](&new(experiments.Estimate).Trial)
	_ = is[*float64](&new(experiments.Estimate).Truth)
	_ = is[*float64](&new(experiments.Estimate).Value)
	_ = is[*float64](&new(experiments.Estimate).SE)
	_ = is[*float64](&new(experiments.Estimate).DF)
	_ = is[*float64](&new(experiments.Estimate).Lower)
	_ = is[*float64](&new(experiments.Estimate).Upper)

	_ = is[*string](&new(experiments.Fan).Estimator)
	_ = is[*[][]experiments.Number](&new(experiments.Fan).Curves)
	_ = is[func(context.Context, experiments.FitTask, experiments.Options) (*experiments.Result, error)](experiments.Fit)

	_ = is[*[]float64](&new(experiments.FitPicture).X)
	_ = is[*[]float64](&new(experiments.FitPicture).Y)
	_ = is[*[]float64](&new(experiments.FitPicture).Residuals)
	_ = is[*[]float64](&new(experiments.FitPicture).Grid)
	_ = is[*[]experiments.Number](&new(experiments.FitPicture).Curve)
	_ = is[*[]experiments.Number](&new(experiments.FitPicture).Lower)
	_ = is[*[]experiments.Number](&new(experiments.FitPicture).Upper)
	_ = is[*bool](&new(experiments.FitPicture).LogX)

	_ = is[*fit.Data](&new(experiments.FitTask).Data)
	_ = is[*[]string](&new(experiments.FitTask).XNames)
	_ = is[*string](&new(experiments.FitTask).YName)
	_ = is[*int](&new(experiments.FitTask).Dropped)
	_ = is[*string](&new(experiments.FitTask).Estimator)
	_ = is[*fit.SEType](&new(experiments.FitTask).SE)
	_ = is[*int64](&new(experiments.FitTask).Trials)
	_ = is[*uint64](&new(experiments.FitTask).Seed)
	_ = is[*float64](&new(experiments.FitTask).Alpha)

	_ = is[*sim.Scenario](&new(experiments.Grid).Base)
	_ = is[*[]int](&new(experiments.Grid).N)
	_ = is[*[]int](&new(experiments.Grid).Degree)
	_ = is[*[]float64](&new(experiments.Grid).Beta)
	_ = is[*[]string](&new(experiments.Grid).Noise)
	_ = is[func() ([]sim.Scenario, []experiments.Label, error)](zero[experiments.Grid]().Scenarios)

	_ = is[*string](&new(experiments.Histogram).Estimator)
	_ = is[*string](&new(experiments.Histogram).Target)
	_ = is[*float64](&new(experiments.Histogram).From)
	_ = is[*float64](&new(experiments.Histogram).To)
	_ = is[*[]int64](&new(experiments.Histogram).Counts)
	_ = is[*int64](&new(experiments.Histogram).Total)
	_ = is[*[]experiments.Number](&new(experiments.Histogram).Theory)
	_ = is[*bool](&new(experiments.Histogram).Approximate)

	_ = map[experiments.InputError]bool{}
	_ = is[*error](&new(experiments.InputError).Err)
	_ = is[func() string](new(experiments.InputError).Error)
	_ = is[func() error](new(experiments.InputError).Unwrap)

	_ = is[*string](&new(experiments.Intervals).Estimator)
	_ = is[*string](&new(experiments.Intervals).Target)
	_ = is[*[]experiments.Number](&new(experiments.Intervals).Lower)
	_ = is[*[]experiments.Number](&new(experiments.Intervals).Upper)

	_ = (*[]experiments.Setting)(new(experiments.Label))
	_ = is[func(string) string](zero[experiments.Label]().Get)
	_ = is[func() string](zero[experiments.Label]().String)
	_ = is[func() ([]byte, error)](zero[experiments.Label]().MarshalJSON)
	_ = is[func([]byte) error](new(experiments.Label).UnmarshalJSON)
	_ = is[func(sim.Scenario) experiments.Label](experiments.LabelOf)

	_ = (*string)(new(experiments.Measure))
	_ = is[func(string, experiments.Study, int, time.Time) *experiments.Result](experiments.NewResult)
	_ = is[func(experiments.Label, string, string, experiments.Measure) experiments.Row](experiments.NewRow)

	_ = (*float64)(new(experiments.Number))
	_ = is[func() bool](zero[experiments.Number]().Defined)
	_ = is[func() ([]byte, error)](zero[experiments.Number]().MarshalJSON)
	_ = is[func([]byte) error](new(experiments.Number).UnmarshalJSON)
	_ = is[func(string, float64) experiments.Setting](experiments.NumberSetting)

	_ = is[*int](&new(experiments.Options).Workers)
	_ = is[*func(schedule.Progress)](&new(experiments.Options).Progress)
	_ = is[*func(experiments.Truth, sim.Trial) error](&new(experiments.Options).Observe)
	_ = is[*time.Duration](&new(experiments.Options).Timeout)
	_ = is[*func(string)](&new(experiments.Options).Warn)

	_ = is[*experiments.Label](&new(experiments.Outcome).Scenario)
	_ = is[*int64](&new(experiments.Outcome).Trials)
	_ = is[*experiments.Verdict](&new(experiments.Outcome).Verdict)
	_ = is[*experiments.Number](&new(experiments.Outcome).Misfit)
	_ = is[*experiments.Number](&new(experiments.Outcome).DetectableBeta)
	_ = is[*experiments.Number](&new(experiments.Outcome).DetectableW)
	_ = is[func([]experiments.Row) experiments.Verdict](experiments.Overall)

	_ = is[*experiments.Label](&new(experiments.Picture).Scenario)
	_ = is[*[]experiments.Histogram](&new(experiments.Picture).Histograms)
	_ = is[**experiments.Curves](&new(experiments.Picture).Curves)
	_ = is[*[]experiments.Intervals](&new(experiments.Picture).Intervals)
	_ = is[*[]experiments.RunningBias](&new(experiments.Picture).Running)
	_ = is[func(experiments.Study, experiments.Options) (*experiments.Prepared, error)](experiments.Prepare)

	_ = is[func() experiments.Study](new(experiments.Prepared).Study)
	_ = is[func() []schedule.Job](new(experiments.Prepared).Jobs)
	_ = is[func([]tally.Tree) *experiments.Result](new(experiments.Prepared).Tabulate)
	_ = is[func(io.Reader) (*experiments.Result, error)](experiments.ReadResult)

	_ = is[*string](&new(experiments.Result).Format)
	_ = is[*string](&new(experiments.Result).Kind)
	_ = is[*experiments.Study](&new(experiments.Result).Study)
	_ = is[*experiments.Verdict](&new(experiments.Result).Verdict)
	_ = is[*int](&new(experiments.Result).Tests)
	_ = is[*bool](&new(experiments.Result).Partial)
	_ = is[*[]string](&new(experiments.Result).Warnings)
	_ = is[**experiments.CurveFit](&new(experiments.Result).Fit)
	_ = is[*[]experiments.Claim](&new(experiments.Result).Claims)
	_ = is[**experiments.Summary](&new(experiments.Result).Summary)
	_ = is[**experiments.Comparison](&new(experiments.Result).Comparison)
	_ = is[*[]experiments.Outcome](&new(experiments.Result).Outcomes)
	_ = is[**experiments.TestReport](&new(experiments.Result).Test)
	_ = is[*[]experiments.Row](&new(experiments.Result).Rows)
	_ = is[*[]experiments.Picture](&new(experiments.Result).Pictures)
	_ = is[*experiments.RunInfo](&new(experiments.Result).Run)
	_ = is[func()](new(experiments.Result).Judge)
	_ = is[func() ([]byte, error)](zero[experiments.Result]().MarshalJSON)
	_ = is[func([]byte) error](new(experiments.Result).UnmarshalJSON)

	_ = is[*string](&new(experiments.Row).Claim)
	_ = is[*experiments.Label](&new(experiments.Row).Scenario)
	_ = is[*string](&new(experiments.Row).Estimator)
	_ = is[*string](&new(experiments.Row).Target)
	_ = is[*experiments.Measure](&new(experiments.Row).Measure)
	_ = is[*int64](&new(experiments.Row).Trials)
	_ = is[*experiments.Number](&new(experiments.Row).Truth)
	_ = is[*experiments.Number](&new(experiments.Row).Value)
	_ = is[*experiments.Number](&new(experiments.Row).MCSE)
	_ = is[*experiments.Number](&new(experiments.Row).Theory)
	_ = is[*bool](&new(experiments.Row).Approximate)
	_ = is[*string](&new(experiments.Row).Test)
	_ = is[*experiments.Number](&new(experiments.Row).PValue)
	_ = is[*experiments.Verdict](&new(experiments.Row).Verdict)
	_ = is[*string](&new(experiments.Row).Note)
	_ = is[func([]byte) error](new(experiments.Row).UnmarshalJSON)
	_ = is[func(context.Context, experiments.Study, experiments.Options) (*experiments.Result, error)](experiments.Run)

	_ = is[*string](&new(experiments.RunInfo).Version)
	_ = is[*string](&new(experiments.RunInfo).Platform)
	_ = is[*string](&new(experiments.RunInfo).CPUPath)
	_ = is[*int](&new(experiments.RunInfo).Workers)
	_ = is[*string](&new(experiments.RunInfo).Started)
	_ = is[*float64](&new(experiments.RunInfo).Seconds)
	_ = is[*[]string](&new(experiments.RunInfo).Command)

	_ = is[*string](&new(experiments.RunningBias).Estimator)
	_ = is[*string](&new(experiments.RunningBias).Target)
	_ = is[*[]experiments.Number](&new(experiments.RunningBias).Trials)
	_ = is[*[]experiments.Number](&new(experiments.RunningBias).Bias)
	_ = is[*[]experiments.Number](&new(experiments.RunningBias).MCSE)

	_ = is[*string](&new(experiments.SequenceScenario).Source)
	_ = is[*sequence.Learner](&new(experiments.SequenceScenario).Learner)
	_ = is[*[]string](&new(experiments.SequenceScenario).Objectives)
	_ = is[*int](&new(experiments.SequenceScenario).Sequences)
	_ = is[**int](&new(experiments.SequenceScenario).Context)
	_ = is[*[]int](&new(experiments.SequenceScenario).Mask)
	_ = is[*int](&new(experiments.SequenceScenario).Orders)
	_ = is[*int](&new(experiments.SequenceScenario).Epochs)
	_ = is[func() experiments.SequenceScenario](zero[experiments.SequenceScenario]().WithDefaults)
	_ = is[func() experiments.Label](zero[experiments.SequenceScenario]().Label)
	_ = is[func(string, int) []int](zero[experiments.SequenceScenario]().Predicted)

	_ = is[*map[string]sequence.Definition](&new(experiments.SequenceStudy).Sources)
	_ = is[*[]experiments.SequenceScenario](&new(experiments.SequenceStudy).Scenarios)

	_ = map[experiments.Setting]bool{}
	_ = is[*string](&new(experiments.Setting).Name)
	_ = is[*string](&new(experiments.Setting).Value)
	_ = is[*bool](&new(experiments.Setting).Numeric)

	_ = is[*int64](&new(experiments.Study).Trials)
	_ = is[*uint64](&new(experiments.Study).Seed)
	_ = is[*float64](&new(experiments.Study).Alpha)
	_ = is[*float64](&new(experiments.Study).Level)
	_ = is[*sim.Engine](&new(experiments.Study).Engine)
	_ = is[*[]sim.Estimator](&new(experiments.Study).Estimators)
	_ = is[*[]sim.Scenario](&new(experiments.Study).Scenarios)
	_ = is[*[]string](&new(experiments.Study).Claims)
	_ = is[*[]experiments.Label](&new(experiments.Study).Skipped)
	_ = is[**experiments.SequenceStudy](&new(experiments.Study).Sequence)
	_ = is[func() (experiments.Study, error)](zero[experiments.Study]().WithDefaults)
	_ = is[func(func(*experiments.Estimate) error) func(experiments.Truth, sim.Trial) error](zero[experiments.Study]().EachEstimate)
	_ = is[func(context.Context, experiments.Summary, func(visit func(*experiments.Estimate) error) error) (*experiments.Result, error)](experiments.Summarize)

	_ = map[experiments.Summary]bool{}
	_ = is[*string](&new(experiments.Summary).Source)
	_ = is[*string](&new(experiments.Summary).Reference)
	_ = is[*bool](&new(experiments.Summary).NormalMCSE)
	_ = is[*float64](&new(experiments.Summary).Level)

	_ = is[*string](&new(experiments.TestCase).Name)
	_ = is[*experiments.Label](&new(experiments.TestCase).Scenario)
	_ = is[*int64](&new(experiments.TestCase).Requests)
	_ = is[*int64](&new(experiments.TestCase).Wrong)
	_ = is[*int64](&new(experiments.TestCase).Failed)
	_ = is[*experiments.Number](&new(experiments.TestCase).Condition)
	_ = is[*bool](&new(experiments.TestCase).IllConditioned)
	_ = is[*experiments.Number](&new(experiments.TestCase).Digits)
	_ = is[*experiments.Verdict](&new(experiments.TestCase).Verdict)

	_ = map[experiments.TestCheck]bool{}
	_ = is[*int](&new(experiments.TestCheck).Layer)
	_ = is[*string](&new(experiments.TestCheck).Name)
	_ = is[*int64](&new(experiments.TestCheck).Made)
	_ = is[*int64](&new(experiments.TestCheck).Wrong)
	_ = is[*experiments.Verdict](&new(experiments.TestCheck).Verdict)
	_ = is[*string](&new(experiments.TestCheck).Note)

	_ = is[*[]string](&new(experiments.TestExample).Requests)
	_ = is[*string](&new(experiments.TestExample).Expected)
	_ = is[*string](&new(experiments.TestExample).Got)
	_ = is[*bool](&new(experiments.TestExample).Repeats)

	_ = is[*string](&new(experiments.TestReport).Subject)
	_ = is[*[]string](&new(experiments.TestReport).Command)
	_ = is[*string](&new(experiments.TestReport).Expect)
	_ = is[*float64](&new(experiments.TestReport).MinDigits)
	_ = is[*bool](&new(experiments.TestReport).Strict)
	_ = is[*float64](&new(experiments.TestReport).MaxFailures)
	_ = is[*int64](&new(experiments.TestReport).Requests)
	_ = is[*[]experiments.TestCheck](&new(experiments.TestReport).Checks)
	_ = is[*[]experiments.TestCase](&new(experiments.TestReport).Cases)
	_ = is[*[]string](&new(experiments.TestReport).Unsent)
	_ = is[*[]string](&new(experiments.TestReport).Findings)
	_ = is[**experiments.TestExample](&new(experiments.TestReport).Example)

	_ = is[*experiments.Label](&new(experiments.Truth).Scenario)
	_ = is[*float64](&new(experiments.Truth).Beta)
	_ = is[*[]float64](&new(experiments.Truth).W)

	_ = (*string)(new(experiments.Verdict))
	_ = is[func() string](experiments.Version)
)

// Package claims.
var (
	_ = is[func() []experiments.Claim](claims.List)
	_ = is[func(context.Context, experiments.Study, experiments.Options) (*experiments.Result, error)](claims.Verify)
)

// Package estimatortest.
var (
	_ = is[*string](&new(estimatortest.Battery).Expect)
	_ = is[*[]sim.Scenario](&new(estimatortest.Battery).Scenarios)
	_ = is[*int64](&new(estimatortest.Battery).Trials)
	_ = is[*uint64](&new(estimatortest.Battery).Seed)
	_ = is[*float64](&new(estimatortest.Battery).Alpha)
	_ = is[*float64](&new(estimatortest.Battery).Level)
	_ = is[*sim.Engine](&new(estimatortest.Battery).Engine)
	_ = is[*float64](&new(estimatortest.Battery).MinDigits)
	_ = is[*bool](&new(estimatortest.Battery).Strict)
	_ = is[*float64](&new(estimatortest.Battery).MaxFailures)
	_ = is[*time.Duration](&new(estimatortest.Battery).Timeout)
	_ = is[*func(done int64, total int64)](&new(estimatortest.Battery).Progress)
	_ = is[func(fit.Func) error](zero[estimatortest.Battery]().Check)
	_ = is[func(context.Context, sim.Estimator) (*experiments.Result, error)](zero[estimatortest.Battery]().Run)
	_ = is[func(fit.Func, string) error](estimatortest.Check)
)

// Package report.
var (
	_ = (*string)(new(report.Format))
	_ = is[func(string) (report.Format, error)](report.FormatOf)
	_ = is[func() []report.Format](report.Formats)

	_ = map[report.Options]bool{}
	_ = is[*bool](&new(report.Options).Color)
	_ = is[func(string) (report.Format, error)](report.ParseFormat)

	_ = is[*string](&new(report.Plot).Name)
	_ = is[func(io.Writer, string) error](zero[report.Plot]().Write)
	_ = is[func(*experiments.Result) []report.Plot](report.Plots)
	_ = is[func(io.Writer, *experiments.Result, report.Format, report.Options) error](report.Write)
)

func TestReleasedConstantsKeepTheirValues(t *testing.T) {
	for i, holds := range []bool{
		experiments.Added == experiments.ChangeStatus("added"),
		experiments.Autoregressive == "autoregressive",
		experiments.Bias == experiments.Measure("bias"),
		experiments.Coverage == experiments.Measure("coverage"),
		experiments.CoverageDebiased == experiments.Measure("coverage_debiased"),
		experiments.Fail == experiments.Verdict("fail"),
		experiments.Failures == experiments.Measure("failures"),
		experiments.Lost == experiments.ChangeStatus("lost"),
		experiments.MSE == experiments.Measure("mse"),
		experiments.Masked == "masked",
		experiments.Mean == experiments.Measure("mean"),
		experiments.Mismatches == experiments.Measure("mismatches"),
		experiments.ModelSE == experiments.Measure("model_se"),
		experiments.Moved == experiments.ChangeStatus("moved"),
		experiments.None == experiments.Verdict("none"),
		experiments.Pass == experiments.Verdict("pass"),
		experiments.Permutation == "permutation",
		experiments.Power == experiments.Measure("power"),
		experiments.RMSE == experiments.Measure("rmse"),
		experiments.RelativeBias == experiments.Measure("relative_bias"),
		experiments.RelativePrecision == experiments.Measure("relative_precision"),
		experiments.RelativeSEError == experiments.Measure("relative_se_error"),
		experiments.SD == experiments.Measure("sd"),
		experiments.Unjudged == experiments.ChangeStatus("unjudged"),
		experiments.Unmoved == experiments.ChangeStatus("unmoved"),
		experiments.Violations == experiments.Measure("violations"),
		report.CSV == report.Format("csv"),
		report.HTML == report.Format("html"),
		report.JSON == report.Format("json"),
		report.JUnit == report.Format("junit"),
		report.LaTeX == report.Format("latex"),
		report.Markdown == report.Format("markdown"),
		report.Text == report.Format("text"),
	} {
		if !holds {
			t.Errorf("constant %d of the list has changed", i+1)
		}
	}
}
