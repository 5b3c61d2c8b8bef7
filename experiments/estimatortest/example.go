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
	"github.com/mlesim/mlesim/experiments/internal/dist"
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

	var attempts [][]Request
	if !s.diagnosis(part).Stateful {
		simpler := s.stillWrong(ctx, part, s.simplifications(samples))
		if i := slices.IndexFunc(simpler, s.ordinary); i > 0 {
			simpler = simpler[i:]
		}
		if len(simpler) > 0 {
			attempts = append(attempts, []Request{simpler[0].Asked})
		}
		attempts = append(attempts, []Request{original.Asked})
	}
	for _, earlier := range original.Earlier {
		attempts = append(attempts, []Request{earlier, original.Asked})
	}
	for _, requests := range attempts {
		last := requests[len(requests)-1]
		for _, t := range s.stillWrong(ctx, part, requests) {
			if &t.Asked.Y[0] == &last.Y[0] {
				return newExample(requests, t, true)
			}
		}
	}
	return newExample([]Request{original.Asked}, original, false)
}

// ordinary reports whether a trial has one clear answer, as an example should.
func (s *session) ordinary(t *standard.Trial) bool {
	return !t.Vague() && !t.IllConditioned() && !t.Tied && s.standard.Roomy(t.N(), t.P())
}

// stillWrong asks for fits in a fresh start, and returns those with the part wrong.
func (s *session) stillWrong(ctx context.Context, part standard.Part, requests []Request) (wrong []*standard.Trial) {
	// A crash here only cuts the search short.
	_ = s.subject.RegressBatch(ctx, len(requests),
		func(i int) Request { return requests[i] },
		func(i int, e Reply, failure error) {
			t, err := s.standard.Judge(requests[i], e, failure)
			if err == nil && t.Wrong[part] && !isRefusal(t) {
				wrong = append(wrong, t)
			}
		})
	return wrong
}

// simplifications returns the first trials' data with fewer rows and fewer
// digits, the shortest first.
func (s *session) simplifications(samples []*standard.Trial) []Request {
	type candidate struct {
		data   Request
		length int
	}
	var candidates []candidate
	points := 0
	add := func(r Request, n, step int) {
		r = standard.Pick(r, standard.Mapped(standard.Indices(n), func(i int) int { return i * step }))
		for _, digits := range []int{1, 2, 3, 6} {
			points += n
			if short := shortened(r, digits); s.canSend(short) {
				candidates = append(candidates, candidate{short, len(short.AppendLine(nil, 0))})
			}
		}
	}
	for _, t := range samples[:min(len(samples), 12)] {
		rows := len(t.Asked.Y)
		for n := t.P() + 1; n < rows && points < batchPoints/10; n += 1 + n/4 {
			add(t.Asked, n, 1)
			// The first of many sorted x lie too close together.
			if step := rows / n; step > 2 {
				add(t.Asked, n, step)
			}
		}
		if points+rows < batchPoints/10 {
			add(t.Asked, rows, 1)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.length - b.length })
	return standard.Mapped(candidates, func(c candidate) Request { return c.data })
}

// canSend reports whether a request keeps to the protocol, and has an answer.
func (s *session) canSend(r Request) bool {
	distinct := func(values []float64) int { return len(slices.Compact(slices.Sorted(slices.Values(values)))) }
	if r.Matrix == nil {
		return distinct(r.X) > r.Degree
	}
	t, err := s.standard.Solve(r)
	if err != nil || t.N() == t.P() || t.Want.SE == nil && !s.standard.IsRobust() {
		return false
	}
	return !slices.ContainsFunc(standard.Columns(t.Data), func(column []float64) bool { return distinct(column) < 2 })
}

func shortened(r Request, digits int) Request {
	round := rounder(digits)
	r = standard.MapColumns(r, func(_ int, v float64) float64 { return round(v) })
	r.Y, r.Weights = standard.Mapped(r.Y, round), standard.Mapped(r.Weights, round)
	return r
}

func rounder(digits int) func(float64) float64 {
	return func(v float64) float64 {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
		return v
	}
}

func newExample(requests []Request, t *standard.Trial, repeats bool) *experiments.TestExample {
	e := &experiments.TestExample{Repeats: repeats}
	for id, d := range requests {
		e.Requests = append(e.Requests, string(d.AppendLine(nil, id)))
	}
	id := len(requests) - 1
	e.Expected, e.Got = string(expectedReply(t).AppendLine(nil, id)), string(t.Got.AppendLine(nil, id))
	if t.Failure != nil {
		reason, _ := json.Marshal(t.Failure.Error())
		e.Got = fmt.Sprintf(`{"id":%d,"error":%s}`, id, reason)
	}
	return e
}

// expectedReply holds the parts that the estimator sends, without the last
// digits, which are rounding error.
func expectedReply(t *standard.Trial) Reply {
	want := t.Want
	if t.Wrong[standard.W] || t.Wrong[standard.SE] || t.Wrong[standard.DF] {
		want.PValues = rightPValues(t)
	}
	for part := standard.W; part < standard.Parts; part++ {
		part.Map(&want, rounder(14))
		if !t.Given[part] && (t.Failure == nil || part > standard.Beta) {
			part.Drop(&want)
		}
	}
	return want
}

// rightPValues are those of the right w, se and df. The trial's own are of the reply's.
func rightPValues(t *standard.Trial) (p []float64) {
	df := 0.0
	if t.Given[standard.DF] {
		df = t.Want.DF
	}
	for j, se := range t.Want.SE {
		p = append(p, dist.PValue(t.Want.W[j]/se, df))
	}
	return p
}
