package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/schedule"
)

type testFlags struct {
	battery estimatortest.Battery
	builtIn string
	with    []string
	study   study.Flags
	output  output.Flags
}

func newTestCommand(con *console.Console) *cobra.Command {
	var f testFlags
	c := &cobra.Command{
		Use:   "test --expect NAME [flags] -- COMMAND...",
		Short: "Check your own estimator, in any language, and name its bugs",
		Long: `Send a battery of data sets to a program, and check its fits: each against the built-in fit, all
against exact properties, and their bias, spread and coverage against theory. --degree alone keeps
the battery, at those degrees. With other scenario flags, such as --n, your cases replace it.

The program reads one request per line, and writes one reply per line:
  -> {"id": 0, "degree": 1, "level": 0.95, "x": [0.0, 1.0, 2.0], "y": [1.0, 0.0, 2.0]}
  <- {"id": 0, "w": [0.5, 0.5], "beta": 0.5}
w has the lowest power first, and beta is the noise variance. beta, se, df, lower, upper and
p_values are optional.

With --with, --se-type, logistic or poisson, a request has "matrix" (a list of rows) and "intercept"
in place of "x" and "degree", and w has any intercept first. It also has:
  --with weights     "weights": a row's variance is beta over its weight; one of 0 does not count
  --with predict     "new": rows to answer with predicted, predicted_se, prediction_lower and _upper
  --se-type cluster  "cluster": a whole number for each row

With --data and --set, the program gets named columns, as in mlesim run, and must reach the likelihood
of the built-in fit of that model. It may then be a function, as FILE.R:NAME or FILE.py:NAME.

What to expect:
  mle       least squares, with beta and any standard errors from RSS/n
  unbiased  least squares, with them from RSS/(n-p)
  laplace   least absolute deviations
  t:NU      the maximum of the t likelihood with NU degrees of freedom
  logistic  logistic regression, by maximum likelihood
  poisson   Poisson regression with the log link, likewise
  valid     any method: w and beta have no bias, and intervals do not cover too little`,
		Example: `  mlesim test --expect mle -- python3 my_fit.py
  mlesim test --expect unbiased --out junit.xml -- Rscript my_fit.R
  mlesim test --expect unbiased --with weights,predict --se-type hc3 -- python3 my_fit.py
  mlesim test --expect mle --data 'y ~ weibull(k, s)' --set k=2 --set s=3 -- fits.R:weibull
  mlesim test --expect valid --degree 1 --n 15,50 -- ./theil-sen
  mlesim test --expect unbiased --estimator mle`,
		RunE: func(c *cobra.Command, args []string) error { return f.run(c, con, args) },
	}
	f.bind(c)
	return c
}

func (f *testFlags) bind(c *cobra.Command) {
	b := &f.battery
	flags.Bind(c, setting.Keys{{
		Name: "expect", Value: setting.One(&b.Expect, setting.Word),
		Usage:   "the `name` of what the estimator should be: mle, unbiased, laplace, t:NU, logistic, poisson or valid",
		Choices: []string{"mle", "unbiased", "laplace", "t:4", "logistic", "poisson", "valid"},
	}, {
		Name: "with", Value: setting.List(&f.with, parseWith), Choices: withChoices,
		Usage: "`list` of what requests have beyond one x: matrix, weights or predict",
	}, {
		Name: "se-type", Value: setting.Text(&b.SEType),
		Choices: []string{"classical", "hc0", "hc1", "hc2", "hc3", "cluster"},
		Usage:   "the `type` of standard errors to expect: classical, hc0 to hc3, or cluster",
	}, {
		Name: "estimator", Value: setting.One(&f.builtIn, setting.Word), Choices: fit.Names(),
		Usage: "test the built-in estimator of this `name`, in place of a command",
	}, {
		Name: "min-digits", Value: setting.One(&b.MinDigits, setting.Positive), Default: "8",
		Usage: "the `number` of digits to which fits must agree with the built-in one",
	}, {
		Name: "strict", Value: setting.Bool(&b.Strict),
		Usage: "ask for --min-digits on ill-conditioned data too",
	}, {
		Name: "max-failures", Value: setting.One(&b.MaxFailures, parseAllowance), Default: "0",
		Usage: "the `number` of fits that may fail, or a share such as 0.01 or 1%",
	}}...)
	shared := f.study.Pick(append([]string{"timeout", "level", "engine", "trials", "seed", "alpha", "workers"},
		modelKeys...)...)
	trials := shared.Find("trials")
	trials.Default = ""
	trials.Usage = "the `number` of data sets in each statistical case (default 1000, or 4000 for valid)"
	flags.Bind(c, slices.Concat(shared, f.output.Keys(), f.study.CurveKeys())...)
	flags.Hide(c, "workers") // one process never reaches their ceiling
}

// modelKeys give a model of the user's own.
var modelKeys = []string{"data", "set", "known", "weights"}

var withChoices = []string{"matrix", "weights", "predict"}

func parseWith(text string) (string, error) {
	if !slices.Contains(withChoices, text) {
		return "", fmt.Errorf("a request cannot have %q: use matrix, weights or predict", text)
	}
	return text, nil
}

// parseAllowance reads a count, or a share below 1.
func parseAllowance(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	v, err := setting.Number(number)
	if err != nil || v < 0 || percent && v >= 100 || !percent && v > 1 && v != float64(int64(v)) {
		return 0, fmt.Errorf("%q is no allowance: give a count such as 5, or a share below 1 such as 0.01 or 1%%", text)
	}
	if percent {
		v /= 100
	}
	return v, nil
}

func (f *testFlags) subject(c *cobra.Command, args []string) (sim.Estimator, error) {
	switch {
	case f.battery.Expect == "":
		return sim.Estimator{}, errors.New(
			"say what the estimator should be, with --expect mle, unbiased, laplace, t:NU, logistic, poisson or valid")
	case len(args) > 0 && f.builtIn != "":
		return sim.Estimator{}, errors.New("both --estimator and a command name what to test: give only one of them")
	case len(args) == 0 && f.builtIn == "":
		return sim.Estimator{}, errors.New(
			"there is nothing to test: end with -- and a command, as in -- python3 my_fit.py, or give --estimator")
	case c.ArgsLenAtDash() > 0:
		return sim.Estimator{}, fmt.Errorf("%q stands before --: put the whole command after it", args[0])
	}
	return sim.Estimator{Name: f.builtIn, Command: args}, nil
}

func (f *testFlags) run(c *cobra.Command, con *console.Console, args []string) error {
	subject, err := f.subject(c, args)
	if err != nil {
		return err
	}
	con.AddProgram(subject.Command, subject.Dir)
	if f.battery.Expect == "valid" {
		con.WarnOfUnused(c.Flags().Changed, "with --expect valid, which has no built-in fit to agree with",
			"min-digits")
	}
	if err := f.output.Check(con, f.study.XFile().Path); err != nil {
		return err
	}
	b := f.battery
	base := f.study.Base()
	b.Trials = base.Trials
	b.Seed, b.Alpha = base.Seed, base.Alpha
	b.Level, b.Engine = base.Level, base.Engine
	b.Timeout = f.study.Timeout
	b.Matrix = len(f.with) > 0
	b.Weights, b.Predict = slices.Contains(f.with, "weights"), slices.Contains(f.with, "predict")
	if err := f.chooseCases(c, con, &b); err != nil {
		return err
	}
	options, wipe := con.RunOptions(1)
	b.Progress = throttled(options.Progress)
	result, err := b.Run(c.Context(), subject)
	wipe()
	return f.output.Deliver(con, result, err)
}

// chooseCases puts the user's own cases in place of the default ones, if flags give any.
func (f *testFlags) chooseCases(c *cobra.Command, con *console.Console, b *estimatortest.Battery) error {
	isLeftOut := func(name string) bool { return !c.Flags().Changed(name) }
	given := slices.DeleteFunc(append(f.study.CurveKeys().Names(), modelKeys...), isLeftOut)
	if !isLeftOut("weights") && isLeftOut("data") && isLeftOut("set") {
		return errors.New("--weights is a formula in the columns of --data: " +
			"to test a routine's weights, use --with weights")
	}
	if len(given) == 0 {
		return nil
	}
	if slices.Equal(given, []string{"degree"}) {
		b.Degrees = f.study.Degrees()
		return nil
	}
	own, err := f.study.Options(con, c, nil).Study()
	b.Scenarios, b.Process = own.Scenarios, own.Process
	for _, cell := range own.Skipped {
		con.Warn(fmt.Sprintf("skipping %v, which has fewer points than coefficients", cell))
	}
	return err
}

// throttled passes on news of single fits about ten times a second.
func throttled(show func(schedule.Progress)) func(done, total int64) {
	if show == nil {
		return nil
	}
	var last time.Time
	return func(done, total int64) {
		if time.Since(last) > 100*time.Millisecond {
			last = time.Now()
			show(schedule.Progress{Done: done, Total: total, Fraction: float64(done) / float64(total)})
		}
	}
}
