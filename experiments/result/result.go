package result

import (
	"cmp"
	"encoding/json"
	"errors"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/mlesim/mlesim/experiments/internal/format"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
)

// ErrUnreadable marks a file that is no result, or a damaged one.
var ErrUnreadable = errors.New("save a result as JSON")

// A Result is what every kind of study ends in. Its JSON form is the stored
// result that later versions keep reading.
type Result struct {
	Format string `json:"format"`
	// Kind names the command whose result this is: "run", "verify", "test", ...
	Kind  string `json:"kind"`
	Study Study  `json:"study"`
	// Verdict is Fail if any row fails, else Pass if any passes, else None.
	Verdict Verdict `json:"verdict"`
	// Tests counts the distinct facts that share Study.Alpha.
	Tests int `json:"tests"`
	// Partial says that not all trials were run. Rows cover those that were.
	Partial bool `json:"partial,omitempty"`
	// Warnings are what a reader must know before trusting any figure.
	Warnings []string `json:"warnings,omitempty"`
	// Fit is set by Fit alone. In JSON its keys stand at the top level.
	Fit *CurveFit `json:"-"`
	// Groups is set by FitEach alone.
	Groups []GroupFit `json:"groups,omitempty"`
	// Model is set if estimators fitted the model of Study.Process.
	Model *process.FittedModel `json:"fitted_model,omitempty"`
	// Claims lists what "verify" tested.
	Claims []Claim `json:"claims,omitempty"`
	// Summary is set by Summarize alone, and Comparison by Compare.
	Summary    *Summary    `json:"summary,omitempty"`
	Comparison *Comparison `json:"comparison,omitempty"`
	// Outcomes has one entry for each of Study.Scenarios or Study.Sources, in the same order.
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// Test holds what `mlesim test` found, beyond its rows.
	Test *TestReport `json:"test,omitempty"`
	Rows []Row       `json:"rows"`
	// Pictures holds the data for the plots of the first few scenarios.
	Pictures []Picture `json:"pictures,omitempty"`
	Run      RunInfo   `json:"run"`
}

// flatResult is the JSON form of a Result, with the keys of its fit beside its own.
type (
	flatResult struct {
		*resultFields
		*CurveFit
	}
	resultFields Result
)

// MarshalJSON puts the keys of Fit at the top level.
func (r Result) MarshalJSON() ([]byte, error) {
	return json.Marshal(flatResult{(*resultFields)(&r), r.Fit})
}

// UnmarshalJSON undoes MarshalJSON. Read a file with experiments.ReadResult, which checks it too.
func (r *Result) UnmarshalJSON(data []byte) error {
	flat := flatResult{resultFields: (*resultFields)(r)}
	err := json.Unmarshal(data, &flat)
	r.Fit = flat.CurveFit
	return err
}

// An Outcome is what holds for one scenario as a whole.
type Outcome struct {
	Scenario Label `json:"scenario"`
	// Trials counts the finished trials. With fewer than 2 there are no rows.
	Trials  int64   `json:"trials"`
	Verdict Verdict `json:"verdict"`
	// Misfit is the sum of squares of the part of the true curve that the fitted
	// one cannot follow: 0 when the model is right, undefined when it is wrong
	// and x is redrawn.
	Misfit Number `json:"misfit"`
	// DetectableBeta is the smallest error in an estimate of β, as a fraction of
	// its expected value, that this run would have caught 99 times in 100.
	// DetectableW is the same for the bias of a coefficient, as a fraction of its
	// SD. Each is undefined where there was no such test.
	DetectableBeta Number `json:"detectable_beta"`
	DetectableW    Number `json:"detectable_w"`
}

// RunInfo holds all that may differ between two runs of the same study.
type RunInfo struct {
	Version string `json:"version"`
	// Platform is the operating system and architecture, as in "linux/amd64".
	Platform string `json:"platform"`
	// CPUPath names the kernels that ran: "avx512", "avx2" or "portable".
	CPUPath string  `json:"cpu_path"`
	Workers int     `json:"workers"`
	Started string  `json:"started"`
	Seconds float64 `json:"seconds"`
	// Command holds the words of the command line, if there was one.
	Command []string `json:"command,omitempty"`
}

// New returns an empty Result of the given kind, for a run that started at the
// given time and ends now.
func New(kind string, study Study, workers int, started time.Time) *Result {
	return &Result{
		Format:  format.Name(study.FormatVersion()),
		Kind:    kind,
		Study:   study,
		Verdict: None,
		Rows:    []Row{},
		Run: RunInfo{
			Version:  Version(),
			Platform: runtime.GOOS + "/" + runtime.GOARCH,
			CPUPath:  sim.CPUPath(),
			Workers:  cmp.Or(workers, runtime.GOMAXPROCS(0)),
			Started:  started.UTC().Format(time.RFC3339),
			Seconds:  time.Since(started).Seconds(),
		},
	}
}

// version is set by the linker in a release archive.
var version string

// Version returns the version of mlesim that is running.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == "github.com/mlesim/mlesim" && module.Version != "(devel)" {
				return cmp.Or(module.Version, "devel")
			}
		}
	}
	return cmp.Or(version, "devel")
}
