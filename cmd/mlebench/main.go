// Mlebench races a built mlesim against Julia, numba, NumPy, R and SimDesign, checks every side's answers, and
// prints a Markdown table. It also times whole commands. Peers that are not installed are skipped. docs/speed.md gives
// the method.
//
// Usage:
//
//	mlebench [flags] MLESIM
//
// It exits 0 when every race ran, whether or not its target was met, 1 when a side failed or gave a wrong answer, and 2
// for bad usage.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := mlebench(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

type options struct {
	mlesim, portable       string
	python, julia, rscript string
	groups                 []string
	rounds                 int
	scale                  float64
}

func mlebench(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	o, err := parse(args, stdout)
	if errors.Is(err, pflag.ErrHelp) {
		return 0
	}
	status = 2
	if err == nil {
		status, err = 1, o.runAll(ctx, stdout, stderr)
	}
	switch {
	case ctx.Err() != nil:
		return 130
	case err != nil:
		fmt.Fprintln(stderr, "mlebench:", err)
		return status
	}
	return 0
}

func parse(args []string, help io.Writer) (options, error) {
	var o options
	flags := pflag.NewFlagSet("mlebench", pflag.ContinueOnError)
	flags.StringSliceVar(&o.groups, "races", groups, "the groups of races to run")
	flags.IntVar(&o.rounds, "rounds", 3, "timings of each side; the least counts")
	flags.Float64Var(&o.scale, "scale", 1, "multiply every number of trials by this")
	flags.StringVar(&o.portable, "portable", "", "the mlesim for the portable races: on amd64, one built with GOAMD64=v3 (default MLESIM)")
	flags.StringVar(&o.python, "python", "python3", "a Python with numpy, and with numba and scipy for that peer")
	flags.StringVar(&o.julia, "julia", "julia", "a Julia, which needs no packages")
	flags.StringVar(&o.rscript, "rscript", "Rscript", "an Rscript with quantreg, survival and SimDesign")
	flags.Usage = func() {
		fmt.Fprint(help, "Race a built mlesim against its peers.\n\nUsage: mlebench [flags] MLESIM\n\n", flags.FlagUsages())
	}
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() != 1 {
		return o, errors.New("name one built mlesim, as in: mlebench ./mlesim")
	}
	o.mlesim, o.portable = flags.Arg(0), cmp.Or(o.portable, flags.Arg(0))
	return o, o.check()
}

func (o options) check() error {
	for _, path := range []string{o.mlesim, o.portable} {
		if _, err := exec.LookPath(path); err != nil {
			return fmt.Errorf("cannot run %q: give the path of a built mlesim, such as ./mlesim", path)
		}
	}
	for _, group := range o.groups {
		if !slices.Contains(groups, group) {
			return fmt.Errorf("there are no races named %q: choose from %s", group, strings.Join(groups, ", "))
		}
	}
	if o.rounds < 1 {
		return errors.New("--rounds must be at least 1")
	}
	if !(o.scale > 0 && o.scale <= 1000) {
		return errors.New("--scale must be above 0 and at most 1000")
	}
	return nil
}

// field names the runners, given the folder that holds the peers' scripts.
func (o options) field(folder string) field {
	script := func(name string) string { return filepath.Join(folder, "peers", name) }
	return field{
		mlesim:   mlesim{label: "mlesim", path: o.mlesim, workers: 1},
		portable: mlesim{label: "mlesim", path: o.portable, workers: 1, godebug: "cpu.avx2=off"},
		julia:    &peer{label: "Julia", command: []string{o.julia, "-O3", "--startup-file=no", script("batched.jl")}},
		numba:    &peer{label: "numba", command: []string{o.python, script("with_numba.py")}},
		numpy:    &peer{label: "NumPy", command: []string{o.python, script("with_numpy.py")}},
		r:        &peer{label: "R", command: []string{o.rscript, script("loops.R"), script("")}},

		narrowJulia: &peer{
			label: "Julia", env: []string{"OPENBLAS_CORETYPE=Haswell"},
			command: []string{o.julia, "-O3", "--startup-file=no", "--cpu-target=haswell", script("batched.jl")},
		},
		narrowNumba: &peer{
			label: "numba", env: []string{"OPENBLAS_CORETYPE=Haswell", "NUMBA_CPU_NAME=haswell", "NUMBA_CPU_FEATURES="},
			command: []string{o.python, script("with_numba.py")},
		},
		simDesignLoop: &peer{
			label: "SimDesign", command: []string{o.rscript, script("simdesign_logistic.R"), script("")},
		},

		function:  survivalSide{mlesim: o.mlesim, rscript: o.rscript, folder: script("")},
		simDesign: survivalSide{rscript: o.rscript, folder: script("")},
	}
}

func (o options) runAll(ctx context.Context, stdout, stderr io.Writer) error {
	folder, err := os.MkdirTemp("", "mlebench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, scripts); err != nil {
		return err
	}
	f := o.field(folder)
	for _, p := range []*peer{f.julia, f.numba, f.numpy, f.r, f.narrowJulia, f.narrowNumba, f.simDesignLoop} {
		defer p.stop()
	}
	timesCommands := slices.Contains(o.groups, "commands")
	if !timesCommands || len(o.groups) > 1 {
		if err := o.runRaces(ctx, f, stdout, stderr); err != nil {
			return err
		}
	}
	if !timesCommands {
		return nil
	}
	fmt.Fprintln(stdout)
	return o.timeCommands(ctx, folder, commands(), stdout)
}

func (o options) runRaces(ctx context.Context, f field, stdout, stderr io.Writer) error {
	var skipped []string
	absent := func(e entry) bool {
		err := e.start(ctx)
		if err != nil && !slices.Contains(skipped, e.name()) {
			skipped = append(skipped, e.name())
			fmt.Fprintf(stderr, "mlebench: skipping %s: %v\n", e.name(), err)
		}
		return err != nil
	}
	fmt.Fprint(stdout, tableHead)
	for _, r := range f.races() {
		if !slices.Contains(o.groups, r.group) || absent(r.entries[0]) {
			continue
		}
		r.entries = slices.DeleteFunc(r.entries, absent)
		timings, err := r.run(ctx, o.rounds, o.scale)
		if err != nil {
			return err
		}
		fmt.Fprint(stdout, tableRow(r, timings))
	}
	if len(skipped) > 0 {
		fmt.Fprintf(stdout, "\nNot installed, and so left out: %s.\n", strings.Join(skipped, ", "))
	}
	return nil
}
