// Package submit runs a study on a Slurm cluster, in a folder of its own.
package submit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/slurm"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/study"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/schedule"
)

// Files in the folder of a submitted study.
const (
	submittedStudy  = "study.json"
	submittedResult = "result.json"
)

// Flags say how a study is submitted, and where its result goes.
type Flags struct {
	Output output.Flags

	shards       int
	dir          string
	wait, dryRun bool
}

// Keys returns the keys that set f, apart from its Output.
func (f *Flags) Keys() setting.Keys {
	return setting.Keys{{
		Name: "shards", Value: setting.One(&f.shards, setting.WholeFrom(1)),
		Usage: "the `number` of tasks to split the trials among",
	}, {
		Name: "dir", Value: setting.One(&f.dir, setting.Word), Path: setting.Folder,
		Usage: "the `folder` for scripts, logs, checkpoints, shards and the result; every node must see it",
	}, {
		Name: "wait", Value: setting.Bool(&f.wait),
		Usage: "wait for the jobs, then show the result and exit as run would",
	}, {
		Name: "dry-run", Value: setting.Bool(&f.dryRun),
		Usage: "print the scripts and the sbatch commands, and submit nothing",
	}}
}

// WarnOfUnused warns of the given flags that this way of submitting has no use for.
func (f *Flags) WarnOfUnused(con *console.Console, given func(flag string) bool) {
	switch {
	case f.dryRun:
		con.WarnOfUnused(given, "with --dry-run, which prints the scripts", "wait", "format")
	case !f.wait:
		con.WarnOfUnused(given, "without --wait, since no result is printed", "format")
	}
}

// Run submits what is unfinished of the study, and waits for it if it was asked to.
func (f *Flags) Run(ctx context.Context, con *console.Console, study experiments.Study, timeout time.Duration,
	sbatchOptions []string) error {
	header, err := f.header(study)
	if err != nil {
		return err
	}
	batch, err := f.batch(study, timeout, sbatchOptions)
	if err != nil {
		return err
	}
	s := submission{Console: con, batch: batch, header: header, dir: f.dir}
	if err := s.checkFolder(); err != nil {
		return err
	}
	if err := s.checkOutputs(f.Output.Files); err != nil {
		return err
	}
	con.WindDown()
	if f.dryRun {
		return batch.Print(ctx, con.Stdout, s.finished)
	}
	if err := s.submit(ctx, &f.Output); err != nil || !f.wait {
		return err
	}
	result, err := s.await(ctx)
	return f.Output.Deliver(con, result, err)
}

// header returns the study as its tasks will store it, all checks done.
func (f *Flags) header(study experiments.Study) (checkpoint.Header, error) {
	if f.shards == 0 || f.dir == "" {
		return checkpoint.Header{}, errors.New(
			"submit needs the number of tasks and a folder for their work: add, say, --shards 100 --dir results")
	}
	if p := study.Process; p != nil && p.Generator != nil {
		dir, err := filepath.Abs(p.Generator.Dir)
		if err != nil {
			return checkpoint.Header{}, err
		}
		p.Generator.Dir = dir
	}
	for i, e := range study.Estimators {
		if len(e.Command) > 0 {
			dir, err := filepath.Abs(e.Dir) // the tasks start elsewhere
			if err != nil {
				return checkpoint.Header{}, err
			}
			study.Estimators[i].Dir = dir
		}
	}
	first := schedule.Shard{Index: 1, Count: f.shards}
	prepared, err := experiments.Prepare(study, experiments.Options{})
	if err := errors.Join(err, checkpoint.CheckShard(first)); err != nil {
		return checkpoint.Header{}, err
	}
	return checkpoint.NewHeader(prepared, first)
}

// batch spells out the jobs. They run a stored copy of the study, so that the
// study file and its data may be edited while they wait.
func (f *Flags) batch(s experiments.Study, timeout time.Duration, sbatchOptions []string) (slurm.Batch, error) {
	self, err := os.Executable()
	if err != nil {
		return slurm.Batch{}, err
	}
	outputs, err := f.mergeOutputs()
	if err != nil {
		return slurm.Batch{}, err
	}
	dir, err := realPath(f.dir)
	if err != nil {
		return slurm.Batch{}, fmt.Errorf("--dir: %w", err)
	}
	b := slurm.Batch{
		Dir: dir, Shards: f.shards, Options: sbatchOptions,
		Run:   []string{self, "run", submittedStudy},
		Merge: append([]string{self, "merge", ".", "--out", submittedResult}, outputs...),
	}
	if len(study.Programs(s)) > 0 {
		b.Run = append(b.Run, "--allow-exec", "--timeout", timeout.String())
	}
	return b, b.Check()
}

// mergeOutputs passes the files that were asked for on to the merge job, which
// writes them whether or not anyone waits for it.
func (f *Flags) mergeOutputs() ([]string, error) {
	var args []string
	for _, path := range f.Output.Files {
		args = append(args, "--out", path)
	}
	if f.Output.PlotFolder != "" {
		args = append(args, "--plots", f.Output.PlotFolder)
	}
	for i := 1; i < len(args); i += 2 {
		path, err := filepath.Abs(args[i])
		if err != nil {
			return nil, err
		}
		args[i] = path
	}
	for _, format := range f.Output.PlotFormats {
		args = append(args, "--plot-format", format)
	}
	return args, nil
}

// realPath resolves a path whose last parts need not exist yet.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	real, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		real, err = realPath(filepath.Dir(path))
		real = filepath.Join(real, filepath.Base(path))
	}
	return real, err
}
