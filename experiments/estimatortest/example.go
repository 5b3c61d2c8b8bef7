package estimatortest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

// example finds the smallest request that shows the first finding, and tries it
// in a fresh start, so that it does the same when the user tries it.
func (s *session) example(ctx context.Context) *experiments.TestExample {
	parts := append(s.faults(), s.blamed...)
	if len(parts) == 0 {
		return nil
	}
	part := parts[0]
	samples := slices.Clone(s.samples[part])
	slices.SortStableFunc(samples, func(a, b *standard.Trial) int { return cmp.Compare(a.N()*a.P(), b.N()*b.P()) })
	original := samples[0]

	var attempts [][]fit.Data
	if !s.diagnosis(part).Stateful {
		simpler := s.stillWrong(ctx, part, simplifications(samples))
		if i := slices.IndexFunc(simpler, s.ordinary); i > 0 {
			simpler = simpler[i:]
		}
		if len(simpler) > 0 {
			attempts = append(attempts, []fit.Data{simpler[0].Data})
		}
		attempts = append(attempts, []fit.Data{original.Data})
	}
	for _, earlier := range original.Earlier {
		attempts = append(attempts, []fit.Data{earlier, original.Data})
	}
	for _, requests := range attempts {
		last := requests[len(requests)-1]
		for _, t := range s.stillWrong(ctx, part, requests) {
			if &t.Data.Y[0] == &last.Y[0] {
				return newExample(requests, t, true)
			}
		}
	}
	return newExample([]fit.Data{original.Data}, original, false)
}

// ordinary reports whether a trial has one clear answer, as an example should.
func (s *session) ordinary(t *standard.Trial) bool {
	return !t.NoiseFree() && !t.IllConditioned() && !t.Want.Tied && s.standard.Roomy(t.N(), t.P())
}

// stillWrong asks for fits in a fresh start, and returns those with the part wrong.
func (s *session) stillWrong(ctx context.Context, part standard.Part, requests []fit.Data) (wrong []*standard.Trial) {
	// A crash here only cuts the search short.
	_ = s.subject.FitBatch(ctx, len(requests),
		func(i int) fit.Data { return requests[i] },
		func(i int, e fit.Estimate, failure error) {
			t, err := s.standard.Judge(requests[i], e, failure)
			if err == nil && t.Wrong[part] && (s.counts(t) || part == standard.Fit) {
				wrong = append(wrong, t)
			}
		})
	return wrong
}

// simplifications returns the first trials' data with fewer rows and fewer
// digits, the shortest first.
func simplifications(samples []*standard.Trial) []fit.Data {
	type candidate struct {
		data   fit.Data
		length int
	}
	var candidates []candidate
	points := 0
	add := func(d fit.Data, n, step int) {
		x, y := every(step, d.X)[:n], every(step, d.Y)[:n]
		for _, digits := range []int{1, 2, 3, 6} {
			d.X, d.Y, points = roundAll(x, digits), roundAll(y, digits), points+n
			if distinct := slices.Compact(slices.Sorted(slices.Values(d.X))); len(distinct) > d.Degree {
				candidates = append(candidates, candidate{d, len(external.AppendRequest(nil, 0, d))})
			}
		}
	}
	for _, t := range samples[:min(len(samples), 8)] {
		for n := t.P() + 1; n < t.N() && points < batchPoints/10; n += 1 + n/4 {
			add(t.Data, n, 1)
			// The first of many sorted x lie too close together.
			if step := t.N() / n; step > 2 {
				add(t.Data, n, step)
			}
		}
		if points+t.N() < batchPoints/10 {
			add(t.Data, t.N(), 1)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.length - b.length })
	requests := make([]fit.Data, len(candidates))
	for i, c := range candidates {
		requests[i] = c.data
	}
	return requests
}

func every(step int, values []float64) []float64 {
	var out []float64
	for i := 0; i < len(values); i += step {
		out = append(out, values[i])
	}
	return out
}

func roundAll(values []float64, digits int) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i], _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	}
	return out
}

func newExample(requests []fit.Data, t *standard.Trial, repeats bool) *experiments.TestExample {
	e := &experiments.TestExample{Repeats: repeats}
	for id, d := range requests {
		e.Requests = append(e.Requests, string(external.AppendRequest(nil, id, d)))
	}
	id := len(requests) - 1
	e.Expected, e.Got = string(external.AppendReply(nil, id, expectedReply(t))),
		string(external.AppendReply(nil, id, t.Got))
	if t.Failure != nil {
		reason, _ := json.Marshal(t.Failure.Error())
		e.Got = fmt.Sprintf(`{"id":%d,"error":%s}`, id, reason)
	}
	return e
}

// expectedReply holds the parts that the estimator sends, without the last
// digits, which are rounding error.
func expectedReply(t *standard.Trial) fit.Estimate {
	const digits = 14
	e := fit.Estimate{
		W: roundAll(t.Want.W, digits), Lower: roundAll(t.Want.Lower, digits), Upper: roundAll(t.Want.Upper, digits),
	}
	if t.Want.Beta != nil && (t.Given[standard.Beta] || t.Failure != nil) {
		e.Beta = &roundAll([]float64{*t.Want.Beta}, digits)[0]
	}
	if t.Given[standard.SE] {
		e.SE = roundAll(t.Want.SE, digits)
	}
	if t.Given[standard.DF] {
		e.DF = float64(t.N() - t.P())
	}
	return e
}
