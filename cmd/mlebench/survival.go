package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A survivalSide runs the study of peers/survival.toml on two cores. It is timed by
// the wall clock as a whole process, since either side has R to start.
type survivalSide struct {
	// mlesim is the binary, or empty for SimDesign's side.
	mlesim          string
	rscript, folder string
}

func (s survivalSide) name() string {
	if s.mlesim == "" {
		return "SimDesign"
	}
	return "R's survival"
}

func (s survivalSide) start(ctx context.Context) error {
	needs := "library(survival)"
	if s.mlesim == "" {
		needs = "library(SimDesign)"
	}
	_, _, err := s.timed(exec.CommandContext(ctx, s.rscript, "-e", needs))
	return err
}

func (s survivalSide) run(ctx context.Context, j job, trials int) (o outcome, err error) {
	cmd := exec.CommandContext(ctx, s.mlesim, "run", filepath.Join(s.folder, "survival.toml"),
		"--format=json", "--workers=2", fmt.Sprint("--trials=", trials))
	if s.mlesim == "" {
		cmd = exec.CommandContext(ctx, s.rscript, filepath.Join(s.folder, "simdesign.R"), fmt.Sprint(trials), s.folder)
	}
	text, took, err := s.timed(cmd)
	switch {
	case err != nil:
	case s.mlesim == "":
		_, err = fmt.Sscan(lastLine(string(text)), &o.mean.value, &o.sd.value)
	default:
		o, err = readResult(text, j)
	}
	o.trials, o.seconds = float64(trials), took.Seconds()
	return o, err
}

// timed runs a command that finds the chosen Rscript first on PATH.
func (s survivalSide) timed(cmd *exec.Cmd) ([]byte, time.Duration, error) {
	rscript, err := absolute(s.rscript)
	if err != nil {
		return nil, 0, err
	}
	var complaint strings.Builder
	path := filepath.Dir(rscript) + string(os.PathListSeparator) + os.Getenv("PATH")
	cmd.Env = append(os.Environ(), "PATH="+path, "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1")
	cmd.Stderr = &complaint
	started := time.Now()
	text, err := cmd.Output()
	if err != nil {
		return nil, 0, fmt.Errorf("%w: %s", err, reasonIn(complaint.String()))
	}
	return text, time.Since(started), nil
}
