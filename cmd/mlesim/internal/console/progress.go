package console

import (
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/schedule"
)

// A run that ends sooner than this shows no bar.
const quietTime = time.Second

// RunOptions returns the options for a run, with a progress bar if standard
// error is a terminal, and a function that wipes the bar afterwards. A run has
// trials to save, so the command winds down.
func (c *Console) RunOptions(workers int) (o experiments.Options, wipe func()) {
	c.WindDown()
	o = experiments.Options{Workers: workers, Warn: c.Warn}
	if !IsTerminal(c.Stderr) {
		return o, func() {}
	}
	p := &progress{out: c.Stderr, started: time.Now()}
	o.Progress = func(at schedule.Progress) { p.show(at, time.Since(p.started)) }
	return o, p.wipe
}

type progress struct {
	out     io.Writer
	started time.Time
	bar     *progressbar.ProgressBar
}

// The bar's own errors are those of writing to a terminal, and harm no result.
func (p *progress) show(at schedule.Progress, elapsed time.Duration) {
	const steps = 1000
	if elapsed < quietTime {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	p.bar.Describe(describeProgress(at, elapsed))
	_ = p.bar.Set(min(int(at.Fraction*steps), steps-1))
}

func (p *progress) wipe() {
	if p.bar != nil {
		p.bar.Describe(p.bar.State().Description + "    ") // to cover the ^C that a terminal echoes
		_ = p.bar.Clear()
	}
}

// describeProgress takes the time left from the share of the work that is done,
// since the trials of a grid differ in cost.
func describeProgress(at schedule.Progress, elapsed time.Duration) string {
	if at.Fraction == 0 {
		return "starting"
	}
	rate, unit := float64(at.Done)/elapsed.Seconds(), ""
	for _, larger := range []string{"k", "M", "G"} {
		if rate >= 999.5 {
			rate, unit = rate/1000, larger
		}
	}
	const longest = 1e9 // seconds; a Duration holds little more
	left := time.Duration(min(elapsed.Seconds()*(1/at.Fraction-1), longest)) * time.Second
	return fmt.Sprintf("%.3g%s trials/s, %v left", rate, unit, left)
}
