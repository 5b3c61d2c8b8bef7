package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/trial"
)

// A program is an Estimator with a Command, on a Source. A job's workers share it.
type program struct {
	external.Program
	name    string
	methods []string
	key     kernel.Key // of its seeds

	mu       sync.Mutex
	leftOut  map[string]bool // what it reports without a truth, as far as that was told
	warnings int
}

// withPrograms returns the estimators with each program's methods in its place.
func (s *Simulation) withPrograms() []Estimator {
	var scenario string
	if named, ok := s.Source.(interface{ Name() string }); ok {
		scenario = named.Name()
	}
	var list []Estimator
	for _, e := range s.Estimators {
		if s.Source == nil || len(e.Command) == 0 {
			list = append(list, e)
			continue
		}
		p := &program{
			Program: external.Program{Command: e.Command, Dir: e.Dir, Timeout: s.Timeout, Warn: s.Warn},
			name:    e.Name,
			methods: e.Methods,
			key:     kernel.NewKey(s.Seed, 0, fmt.Sprintf("program/%q/%s", e.Name, scenario)),
			leftOut: map[string]bool{},
		}
		for _, name := range e.Names() {
			list = append(list, Estimator{Name: name, program: p})
		}
	}
	return list
}

// sourceBatch returns the most trials of a Source to prepare at once, or 0 if no
// process has to be started for each stretch of them.
func (j *job) sourceBatch() int64 {
	if source, ok := j.Source.(interface{ Batch() int64 }); ok && source.Batch() > 0 {
		return source.Batch()
	}
	startsEachTime := func(e Estimator) bool { return e.program != nil && !e.program.IsFunction() }
	if slices.ContainsFunc(j.Estimators, startsEachTime) {
		return 1 << 14
	}
	return 0
}

// warnOfLeftOut names each estimate without a truth once.
func (p *program) warnOfLeftOut(names []string) {
	const mostWarnings = 5 // a program may make up new names in every trial
	p.mu.Lock()
	defer p.mu.Unlock()
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.leftOut[name] })
	if len(names) == 0 || p.Warn == nil || p.warnings == mostWarnings {
		return
	}
	for _, name := range names {
		p.leftOut[name] = true
	}
	p.warnings++
	p.Warn(fmt.Sprintf("%s reports estimates that have no truth, and are left out: %s; "+
		"a target of the same name gives one", p.name, someOf(names)))
}

// someOf quotes the first few names.
func someOf(names []string) string {
	const most, longest = 8, 60
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.*q", longest, name))
	}
	if len(names) > most {
		quoted = append(quoted, "and "+strconv.Itoa(len(names)-most)+" more")
	}
	return strings.Join(quoted, ", ")
}

// A programRun has a program fit a whole stretch of trials ahead of one worker.
type programRun struct {
	*program
	worker *worker
	places map[string]int // of the estimands, by name

	first   int64
	replies [][]external.Fit // of the trials from first on
}

// programMember returns the member for one of a program's methods. The first of them prepares for all.
func (w *worker) programMember(e Estimator) *member {
	method := &programMethod{failures: make([]error, len(w.estimands))}
	if len(e.program.methods) > 0 {
		method.name = e.Name
	}
	m := &member{method: method, failures: method.failures}
	if last := len(w.members) - 1; last >= 0 && w.Estimators[last].program == e.program {
		method.programRun = w.members[last].method.(*programMethod).programRun
		return m
	}
	method.programRun = &programRun{program: e.program, worker: w, places: map[string]int{}}
	for k, estimand := range w.estimands {
		method.places[estimand.Name] = k
	}
	m.preparer = method.programRun
	return m
}

func (r *programRun) Prepare(ctx context.Context, first, count int64) error {
	r.first, r.replies = first, nil
	// A draw that fails ends the batch. The worker meets the error when it gets there.
	data := func(i int) (trial.Data, int32, bool) {
		d, err := r.worker.drawTrial(first + int64(i))
		d.Level = r.worker.Level
		return d, r.key.SmallSeed(first + int64(i)), err == nil
	}
	err := r.EstimateBatch(ctx, r.methods, int(count), data, func(_ int, fits []external.Fit) {
		r.replies = append(r.replies, r.withTruths(fits))
	})
	if err != nil && ctx.Err() == nil {
		return cutShort(r.name, first, count, int64(len(r.replies)), err)
	}
	return err
}

// withTruths leaves out the fits that have no truth. A method that has no others has failed.
func (r *programRun) withTruths(fits []external.Fit) []external.Fit {
	var kept []external.Fit
	var all []string
	leftOut := map[string][]string{} // by method
	for _, f := range fits {
		if _, known := r.places[f.Target]; known || f.Target == "" {
			kept = append(kept, f)
			continue
		}
		leftOut[f.Method] = append(leftOut[f.Method], f.Target)
		if !slices.Contains(all, f.Target) {
			all = append(all, f.Target)
		}
	}
	r.warnOfLeftOut(all)
	for method, names := range leftOut {
		if !slices.ContainsFunc(kept, func(f external.Fit) bool { return f.Method == method }) {
			err := fmt.Errorf("nothing that it reports has a truth: it reports %s, and the truths are of %s; "+
				"give a target named as it reports it", someOf(names), someOf(namesOf(r.worker.estimands)))
			kept = append(kept, external.Fit{Method: method, Err: err})
		}
	}
	return kept
}

// A programMethod reads one method's fits from the replies. It takes every
// estimand as a target, since a program does not say beforehand what it reports.
type programMethod struct {
	*programRun
	name     string  // empty if the program lists no methods
	failures []error // of single targets
}

func (m *programMethod) Targets() []string { return namesOf(m.worker.estimands) }

var errNoFit = errors.New("its reply holds no fit")

func (m *programMethod) Estimate(_ trial.Data, out []trial.Estimate) error {
	at := m.worker.draw.Number - m.first
	if at >= int64(len(m.replies)) {
		return faultf("the source failed to draw this trial, and then drew it: make it depend on the trial alone")
	}
	clear(m.failures)
	err := errNoFit
	for _, f := range m.replies[at] {
		switch {
		case f.Method != m.name && f.Method != "":
		case f.Target == "":
			return f.Err
		default:
			k := m.places[f.Target]
			out[k], m.failures[k] = f.Estimate, f.Err
			err = nil
		}
	}
	return err
}
