package sim

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

// A program is an estimator in another process. It fits a whole stretch of
// trials ahead of the worker, which then reads the replies one by one.
type program struct {
	name    string
	process external.Program
	level   float64

	first     int64
	estimates []fit.Estimate
	errs      []error
}

func newProgram(e Estimator, s Simulation) *program {
	return &program{
		name: e.Name, level: s.Level,
		process: external.Program{Command: e.Command, Dir: e.Dir, Timeout: s.Timeout, Warn: s.Warn},
	}
}

func (p *program) fitAll(ctx context.Context, sampler *Sampler, first, count int64) error {
	p.first, p.estimates, p.errs = first, make([]fit.Estimate, count), make([]error, count)
	sampler.count = 0 // the kernels may have overwritten the last group
	var drawErr error
	data := func(i int) fit.Data {
		d, err := sampler.Trial(first + int64(i))
		d.Level, drawErr = p.level, cmp.Or(drawErr, err)
		return d
	}
	err := p.process.FitBatch(ctx, int(count), data, func(i int, e fit.Estimate, err error) {
		p.estimates[i], p.errs[i] = cloneEstimate(e), err
	})
	if err != nil && drawErr == nil {
		return fmt.Errorf("%s: %w", p.name, err) // err names the command
	}
	return drawErr
}

func (p *program) reply(trial int64) (fit.Estimate, error) {
	return p.estimates[trial-p.first], p.errs[trial-p.first]
}
