package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// An mlesim is one way of running the binary under test. It is timed as a whole process.
type mlesim struct {
	label     string
	path      string
	workers   int
	godebug   string   // switches off part of the processor
	estimator string   // of a logistic job, if not mle
	wallClock bool     // instead of CPU time
	scenario  []string // flags that replace --n and --design; the job's scenario must be among theirs
}

func (m mlesim) name() string { return m.label }

func (m mlesim) start(context.Context) error { return nil }

func (m mlesim) arguments(j job, trials int) []string {
	args := []string{"run", "--format=json", fmt.Sprint("--trials=", trials), fmt.Sprint("--workers=", m.workers)}
	if j.method == logistic {
		for i, w := range j.w {
			args = append(args, fmt.Sprintf("--set=w%d=%g", i, w))
		}
		return append(args, fmt.Sprint("--n=", j.n), "--estimators="+cmp.Or(m.estimator, "mle"),
			"--data=u ~ normal(0, 1); v ~ normal(0, 1); y ~ bernoulli(logistic(w0 + w1*u + w2*v))")
	}
	args = append(args, fmt.Sprint("--sigma=", sigma), "--noise="+j.noise, "--w="+join(j.w, ","))
	if j.method == michaelisMenten {
		x := make([]float64, j.n)
		for i := range x {
			x[i] = float64(i + 1)
		}
		return append(args, "--model=w0*x/(w1+x)", "--x="+join(x, ","))
	}
	if j.method != leastSquares {
		args = append(args, "--estimators="+j.method)
	}
	if m.scenario != nil {
		return append(args, m.scenario...)
	}
	return append(args, fmt.Sprint("--n=", j.n), "--design="+j.design)
}

func (m mlesim) run(ctx context.Context, j job, trials int) (outcome, error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, m.path, m.arguments(j, trials)...)
	cmd.Stderr = &complaint
	if m.godebug != "" {
		cmd.Env = append(os.Environ(), "GODEBUG="+m.godebug)
	}
	started := time.Now()
	text, err := cmd.Output()
	took := time.Since(started)
	if err != nil {
		return outcome{}, fmt.Errorf("%s: %w: %s", cmd, err, lastLine(complaint.String()))
	}
	if !m.wallClock {
		took = cpuTime(cmd)
	}
	if j.method == logistic {
		j.method = cmp.Or(m.estimator, "mle")
	}
	o, err := readResult(text, j)
	o.trials, o.seconds = float64(trials), took.Seconds()
	return o, err
}

// readResult picks the job's figures out of mlesim's JSON.
func readResult(text []byte, j job) (outcome, error) {
	type row struct {
		Scenario                   struct{ N int }
		Estimator, Target, Measure string
		Value, MCSE                float64
	}
	var result struct{ Rows []row }
	if err := json.Unmarshal(text, &result); err != nil {
		return outcome{}, fmt.Errorf("its output is not an mlesim result: %w", err)
	}
	var err error
	find := func(estimator, target, measure string) figure {
		i := slices.IndexFunc(result.Rows, func(r row) bool {
			return r.Scenario.N == j.n && r.Estimator == estimator && r.Target == target && r.Measure == measure
		})
		if i < 0 {
			err = fmt.Errorf("its result lacks the %s of %s under %s", measure, target, estimator)
			return figure{}
		}
		return figure{result.Rows[i].Value, result.Rows[i].MCSE}
	}
	var o outcome
	estimator, target := j.method, "w0"
	if j.method == survival {
		estimator, target = "cox", "trt"
	}
	if j.method == leastSquares || j.method == michaelisMenten {
		estimator = "mle"
		o.beta, o.coverage = find("mle", "beta", "mean"), find("unbiased", "w0", "coverage")
	}
	o.mean, o.sd = find(estimator, target, "mean"), find(estimator, target, "sd")
	return o, err
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}
