package experiments

import (
	"context"

	"github.com/mlesim/mlesim/experiments/internal/summary"
)

// Summarize gives every performance measure of some estimates, with its Monte
// Carlo error. There is no theory, and so no verdict.
//
// each must pass the same estimates to visit whenever it is called, and return
// visit's first error. It is called twice, and may reuse one Estimate and its
// Scenario. Any error but an interruption is an [*InputError].
func Summarize(ctx context.Context, s Summary, each func(visit func(*Estimate) error) error) (*Result, error) {
	return summary.Of(ctx, s, each)
}
