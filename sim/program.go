package sim

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

// A program is an estimator in another process. It fits a whole stretch of
// trials ahead of the worker, which then reads the replies in their order.
type program struct {
	name    string
	process *external.Program
	level   float64
	sampler *Sampler
	replies []reply
}

type reply struct {
	estimate fit.Estimate
	err      error
}

func (p *program) Prepare(ctx context.Context, first, count int64) error {
	p.replies = make([]reply, count)
	var drawErr error
	data := func(i int) fit.Data {
		d, err := p.sampler.Trial(first + int64(i))
		d.Level, drawErr = p.level, cmp.Or(drawErr, err)
		return d
	}
	err := p.process.FitBatch(ctx, int(count), data, func(i int, e fit.Estimate, err error) {
		p.replies[i] = reply{cloneEstimate(e), err}
	})
	if err != nil && drawErr == nil {
		return fmt.Errorf("%s: %w", p.name, err) // err names the command
	}
	return drawErr
}

func (p *program) Fit(fit.Data) (fit.Estimate, error) {
	next := p.replies[0]
	p.replies = p.replies[1:]
	return next.estimate, next.err
}
