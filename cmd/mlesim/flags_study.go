package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// trialFlags are those of every command that simulates.
type trialFlags struct {
	trials  int64
	seed    uint64
	alpha   float64
	workers int
}

// bind adds the flags. With defaultTrials "", trials stays 0 unless it is given.
func (f *trialFlags) bind(c *cobra.Command, defaultTrials string) {
	flags := c.Flags()
	bindValue(flags, &f.trials, wholeFrom[int64](2), "trials", defaultTrials, "the `number` of data sets to draw and refit, also as 1e8 or 10_000")
	bindSeed(c, &f.seed)
	bindValue(flags, &f.alpha, parseShare, "alpha", "1e-6", "the `probability` with which correct code may fail, over the whole command")
	bindValue(flags, &f.workers, wholeFrom(1), "workers", "", "the greatest `number` of goroutines (default all allowed CPUs); it changes no result")
}

// study returns a study with the flags' settings, and nothing to simulate yet.
func (f *trialFlags) study() experiments.Study {
	return experiments.Study{Trials: f.trials, Seed: f.seed, Alpha: f.alpha}
}

func bindSeed(c *cobra.Command, seed *uint64) {
	bindValue(c.Flags(), seed, parseSeed, "seed", "1", "the `number` that fixes all random draws")
}

func bindLevel(c *cobra.Command, level *float64) {
	bindValue(c.Flags(), level, parseShare, "level", "0.95", "the confidence `level` of intervals")
}

func bindTimeout(c *cobra.Command, timeout *time.Duration) {
	bindValue(c.Flags(), timeout, parseDuration, "timeout", "60s", "the `time` for which an outside estimator may stay silent")
}

func bindEngine(c *cobra.Command, engine *sim.Engine) {
	c.Flags().StringVar((*string)(engine), "engine", string(sim.Fast), "the `name` of the engine: fast, or reference, the plain loop that cross-checks it")
	completeWith(c, "engine", string(sim.Fast), string(sim.Reference))
}

// estimatorFlags say which estimators take part in a study, and how they run.
type estimatorFlags struct {
	names    []string
	programs []sim.Estimator
	level    float64
	engine   sim.Engine
	timeout  time.Duration
}

func (f *estimatorFlags) bind(c *cobra.Command) {
	bindList(c.Flags(), &f.names, parseWord, "estimators", "`list` of built-in estimators: "+strings.Join(fit.Names(), ", ")+" (default mle,unbiased)")
	bindValue(c.Flags(), &f.programs, func(text string) ([]sim.Estimator, error) {
		program, err := parseProgram(text)
		return append(f.programs, program), err
	}, "exec", "", "add an outside estimator as `NAME=COMMAND`, run without a shell; may be repeated")
	bindTimeout(c, &f.timeout)
	bindLevel(c, &f.level)
	bindEngine(c, &f.engine)
	completeWith(c, "estimators", fit.Names()...)
}

func parseProgram(text string) (sim.Estimator, error) {
	name, command, _ := strings.Cut(text, "=")
	words, err := shellquote.Split(command)
	if err != nil {
		return sim.Estimator{}, fmt.Errorf("%q: %s; close the quote", text, strings.ToLower(err.Error()))
	}
	if name = strings.TrimSpace(name); name == "" || len(words) == 0 {
		return sim.Estimator{}, fmt.Errorf("%q is not NAME=COMMAND: write it like 'mine=python3 my_fit.py'", text)
	}
	return sim.Estimator{Name: name, Command: words}, nil
}

// apply puts the estimators and their settings into a study.
func (f *estimatorFlags) apply(s *experiments.Study) {
	names := f.names
	if len(names) == 0 {
		names = []string{"mle", "unbiased"}
	}
	// A program goes where the list names it, and else last.
	s.Level, s.Engine, s.Estimators = f.level, f.engine, pick(names, f.programs)
	for i, program := range f.programs {
		repeated := slices.ContainsFunc(f.programs[:i], func(e sim.Estimator) bool { return e.Name == program.Name })
		if !slices.Contains(names, program.Name) || repeated { // the study's own check names a repeat
			s.Estimators = append(s.Estimators, program)
		}
	}
}
