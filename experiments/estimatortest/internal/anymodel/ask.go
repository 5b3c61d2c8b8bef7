package anymodel

import (
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/subject"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/trial"
)

// A Request is a data set, and the seed of the estimator's own draws.
type Request struct {
	*Solution
	Seed int32
}

// An Asker has requests answered in order, from a fresh start.
type Asker func(ctx context.Context, requests []Request, reply func(i int, fits []external.Fit)) error

// OfProgram asks a program, or a function in R or Python.
func OfProgram(p *external.Program) Asker {
	return func(ctx context.Context, requests []Request, reply func(int, []external.Fit)) error {
		data := func(i int) (trial.Data, int32, bool) { return requests[i].Data, requests[i].Seed, true }
		return p.EstimateBatch(ctx, nil, len(requests), data, reply)
	}
}

// OfMethod asks Go code, and enters each call in calls.
func OfMethod(build func() trial.Method, timeout time.Duration, calls *subject.Calls) Asker {
	return func(ctx context.Context, requests []Request, reply func(int, []external.Fit)) error {
		var method trial.Method
		return subject.Each(ctx, len(requests), timeout, func(i int) (fits []external.Fit, _ error) {
			if method == nil {
				method = build()
			}
			d := Clone(requests[i].Data)
			d.Random = rand.New(rand.NewPCG(uint64(requests[i].Seed), 0))
			columns, targets := slices.Clone(d.Columns), method.Targets()
			defer func() { calls.Count(!sameColumns(columns, requests[i].Data.Columns)) }()
			out := make([]trial.Estimate, len(targets))
			err := method.Estimate(d, out)
			for k, e := range out {
				if e != (trial.Estimate{}) {
					fits = append(fits, external.Fit{Target: targets[k], Estimate: e})
				}
			}
			return fits, err
		}, func(i int, fits []external.Fit, failure error) {
			if failure != nil {
				fits = []external.Fit{{Err: failure}}
			}
			reply(i, fits)
		})
	}
}

// Clone copies a data set into memory of its own.
func Clone(d trial.Data) trial.Data {
	d.Names, d.Columns = slices.Clone(d.Names), standard.Mapped(d.Columns, slices.Clone)
	return d
}

func sameColumns(a, b [][]float64) bool {
	return slices.EqualFunc(a, b, func(a, b []float64) bool {
		return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
	})
}

func quoted(text string) string {
	b, _ := json.Marshal(text) // text always has a form
	return string(b)
}

func number(v float64) string {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return "null"
	}
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// Line returns the request as a program reads it.
func (r Request) Line() string {
	var columns []string
	for k, column := range r.Data.Columns {
		columns = append(columns, quoted(r.Data.Names[k])+":["+strings.Join(standard.Mapped(column, number), ",")+"]")
	}
	return `{"id":0,"seed":` + strconv.Itoa(int(r.Seed)) + `,"level":` + number(r.Data.Level) +
		`,"data":{` + strings.Join(columns, ",") + "}}"
}

// ReplyLine returns fits as a program writes them.
func ReplyLine(fits []external.Fit) string {
	var items []string
	for _, f := range fits {
		switch {
		case f.Target == "":
			return `{"id":0,"error":` + quoted(f.Err.Error()) + "}"
		case f.Err != nil:
			items = append(items, `{"target":`+quoted(f.Target)+`,"error":`+quoted(f.Err.Error())+"}")
			continue
		}
		item := `{"target":` + quoted(f.Target) + `,"estimate":` + number(f.Estimate.Value())
		se, df := f.Estimate.SE()
		for i, v := range []float64{se, df, f.Estimate.P()} {
			if number(v) != "null" && (i != 1 || v != 0) {
				item += "," + quoted([]string{"se", "df", "p"}[i]) + ":" + number(v)
			}
		}
		items = append(items, item+"}")
	}
	return `{"id":0,"fits":[` + strings.Join(items, ",") + "]}"
}

// Expected returns the fits that would have been right, with the parts that the reply has.
func (s Standard) Expected(t *Trial) (fits []external.Fit) {
	factor, _ := s.errorFactors(t)
	for j, name := range t.Model.Parameters {
		e := trial.Point(t.Theta[j])
		if se, df := t.Got[j].SE(); !math.IsNaN(se) {
			e = e.WithSE(factor*t.SE[j], df)
		}
		if t.Wrong[standard.PValue] {
			e = t.Got[j].WithP(PValue(t.Got[j]))
		}
		fits = append(fits, external.Fit{Target: name, Estimate: e})
	}
	if t.beta != nil {
		fits = append(fits, external.Fit{Target: s.NoiseVariance, Estimate: trial.Point(s.Beta(t))})
	}
	return fits
}
