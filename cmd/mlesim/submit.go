package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/slurm"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/sim/schedule"
)

func init() { commands = append(commands, newSubmitCommand) }

// Files in the folder of a submitted study.
const (
	submittedStudy  = "study.json"
	submittedResult = "result.json"
)

type submitFlags struct {
	shards       int
	dir          string
	wait, dryRun bool
	study        studyFlags
	output       outputFlags
}

func newSubmitCommand(a *app) *cobra.Command {
	var f submitFlags
	c := &cobra.Command{
		Use:   "submit [STUDY.toml | RESULT.json] --shards N --dir DIR [-- SBATCH-OPTIONS]",
		Short: "Run a study on a Slurm cluster",
		Long: `Submit a job array with one task for each shard, and a job that merges them into DIR/result.json.
Tasks keep checkpoints, and go on from them after a requeue or the time limit. Submitting again
runs only what is unfinished. The study is given as for run.`,
		Example: `  mlesim submit study.toml --shards 100 --dir results -- --time=1:00:00 --cpus-per-task=8
  mlesim submit study.toml --shards 100 --dir results --wait --out report.html
  mlesim submit study.toml --shards 100 --dir results --dry-run`,
		RunE: func(c *cobra.Command, args []string) error { return f.run(c, a, args) },
	}
	flags := c.Flags()
	bindValue(flags, &f.shards, wholeFrom(1), "shards", "", "the `number` of tasks to split the trials among")
	bindValue(flags, &f.dir, parseWord, "dir", "", "the `folder` for scripts, logs, checkpoints, shards and the result; every node must see it")
	flags.BoolVar(&f.wait, "wait", false, "wait for the jobs, then show the result and exit as run would")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the scripts and the sbatch commands, and submit nothing")
	_ = c.MarkFlagDirname("dir") // the flag exists
	f.study.bind(c)
	f.output.bind(c)
	flags.Lookup("workers").Hidden = true
	return c
}

func (f *submitFlags) run(c *cobra.Command, a *app, args []string) error {
	var sbatchOptions []string
	if at := c.ArgsLenAtDash(); at >= 0 {
		args, sbatchOptions = args[:at], args[at:]
	}
	header, err := f.load(c, a, args)
	if err != nil {
		return err
	}
	batch, err := f.batch(sbatchOptions)
	if err != nil {
		return err
	}
	s := submission{app: a, batch: batch, header: header, dir: f.dir}
	if err := s.checkFolder(); err != nil {
		return err
	}
	if f.dryRun {
		return batch.Print(c.Context(), a.stdout, s.finished)
	}
	if err := s.submit(c.Context(), &f.output); err != nil || !f.wait {
		return err
	}
	result, err := s.await(c.Context())
	return f.output.deliver(a, result, err)
}

// load returns the study as its tasks will store it, all checks done.
func (f *submitFlags) load(c *cobra.Command, a *app, args []string) (checkpoint.Header, error) {
	if err := atMostOneStudy(c, args); err != nil {
		return checkpoint.Header{}, err
	}
	study, err := f.study.load(a, c, args, "workers", "checkpoint", "checkpoint-every")
	switch {
	case err != nil:
		return checkpoint.Header{}, err
	case f.study.trial.workers != 0:
		return checkpoint.Header{}, errors.New("a task uses the CPUs that Slurm gives it: in place of --workers, end the command with -- --cpus-per-task=N")
	case f.shards == 0 || f.dir == "":
		return checkpoint.Header{}, errors.New("submit needs the number of tasks and a folder for their work: add, say, --shards 100 --dir results")
	}
	for i := range study.Estimators {
		if e := &study.Estimators[i]; len(e.Command) > 0 {
			if e.Dir, err = filepath.Abs(e.Dir); err != nil { // the tasks start elsewhere
				return checkpoint.Header{}, err
			}
		}
	}
	p, err := experiments.Prepare(study, experiments.Options{})
	if err = errors.Join(err, checkShardCount(f.shards)); err != nil {
		return checkpoint.Header{}, err
	}
	return headerOf(p, schedule.Shard{Index: 1, Count: f.shards})
}

// batch spells out the jobs. They run a stored copy of the study, so that the
// study file and its data may be edited while they wait.
func (f *submitFlags) batch(sbatchOptions []string) (slurm.Batch, error) {
	self, err := os.Executable()
	if err != nil {
		return slurm.Batch{}, err
	}
	b := slurm.Batch{
		Shards: f.shards, Options: sbatchOptions,
		Run:   []string{self, "run", submittedStudy, "--allow-exec", "--timeout", f.study.estimator.timeout.String()},
		Merge: []string{self, "merge", ".", "--out", submittedResult},
	}
	outputs, err := f.mergeOutputs()
	if err != nil {
		return b, err
	}
	b.Merge = append(b.Merge, outputs...)
	if b.Dir, err = realPath(f.dir); err != nil {
		return b, fmt.Errorf("--dir: %w", err)
	}
	return b, b.Check()
}

// mergeOutputs passes the files that were asked for on to the merge job, which
// writes them whether or not anyone waits for it.
func (f *submitFlags) mergeOutputs() ([]string, error) {
	var args []string
	for _, path := range f.output.files {
		args = append(args, "--out", path)
	}
	if f.output.plots.dir != "" {
		args = append(args, "--plots", f.output.plots.dir)
	}
	for i := 1; i < len(args); i += 2 {
		var err error
		if args[i], err = filepath.Abs(args[i]); err != nil {
			return nil, err
		}
	}
	for _, format := range f.output.plots.formats {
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
