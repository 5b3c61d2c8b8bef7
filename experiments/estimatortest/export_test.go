package estimatortest

import (
	"context"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/subject"
)

// RunRegression gives tests the whole result behind CheckRegression.
func RunRegression(b Battery, f func(Request) (Reply, error)) (*experiments.Result, error) {
	s := &session{Battery: b, names: asFields, subject: subject.OfFunc(f, b.Timeout)}
	return s.run(context.Background())
}
