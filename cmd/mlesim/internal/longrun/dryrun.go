package longrun

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/pilot"
	"github.com/mlesim/mlesim/experiments"
)

// runDry lists a study's scenarios, and estimates its memory and its time.
func (f *Flags) runDry(ctx context.Context, con *console.Console, study experiments.Study,
	o experiments.Options) error {
	need, err := f.need(study, o)
	if err != nil {
		return err
	}
	size := need.String() // before the plan and the pilot add to what is in use
	p, err := experiments.Prepare(study, o)
	if err != nil {
		return err
	}
	study = p.Study()
	out := bufio.NewWriter(con.Stdout) // it keeps the first error for Flush
	labels := labelsOf(study)
	for i, label := range labels {
		fmt.Fprintf(out, "%*d  %v\n", len(fmt.Sprint(len(labels))), i+1, label)
	}
	for _, label := range study.Skipped {
		fmt.Fprintf(out, "Skipped, with fewer observations than coefficients: %v\n", label)
	}
	fmt.Fprintf(out, "\n%s of %s.\n", counted(int64(len(labels)), "scenario"), counted(study.Trials, "trial"))
	fmt.Fprintf(out, "Estimated memory: %s.\n", size)
	if err := out.Flush(); err != nil {
		return console.Failed(err)
	}

	seconds, err := pilot.Seconds(ctx, p.Jobs(), pilot.Run)
	if errors.Is(err, pilot.ErrTooSlow) {
		fmt.Fprintf(out, "Estimated time: unknown, since %v.\n", err)
		return console.Failed(out.Flush())
	}
	if err != nil {
		return console.Failed(err)
	}
	workers := min(cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
	fmt.Fprintf(out, "Estimated time: %s with %s, or %s of one CPU.\n",
		roughly(seconds/float64(workers)), counted(int64(workers), "worker"), roughly(seconds))
	if shard := f.shard; shard.Count > 1 {
		fmt.Fprintf(out, "One of %d shards: %s.\n", shard.Count, roughly(seconds/float64(workers*shard.Count)))
	}
	return console.Failed(out.Flush())
}

func labelsOf(study experiments.Study) []experiments.Label {
	var labels []experiments.Label
	for _, s := range study.Scenarios {
		labels = append(labels, experiments.LabelOf(s))
	}
	for _, s := range study.Sources {
		labels = append(labels, s.Scenario)
	}
	if study.Sequence != nil {
		for _, s := range study.Sequence.Scenarios {
			labels = append(labels, s.Label())
		}
	}
	return labels
}

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// roughly gives a time to the two digits that a pilot can bear.
func roughly(seconds float64) string {
	amount, unit := seconds, "s"
	for _, larger := range []struct {
		size float64
		name string
	}{{60, "min"}, {3600, "h"}, {86400, "days"}} {
		if seconds >= 1.5*larger.size {
			amount, unit = seconds/larger.size, larger.name
		}
	}
	if amount >= 9.95 {
		return fmt.Sprintf("%.0f %s", amount, unit)
	}
	return fmt.Sprintf("%.1f %s", max(amount, 0.1), unit)
}
