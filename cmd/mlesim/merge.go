package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/slurm"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
)

func init() { commands = append(commands, newMergeCommand) }

func newMergeCommand(a *app) *cobra.Command {
	var partial bool
	var output outputFlags
	c := &cobra.Command{
		Use:   "merge DIR | SHARD.json...",
		Short: "Join shards into the result of the whole study",
		Long: `Join the shards that run --shard saved. The rows are those of the unsplit run, bit for bit.
Nothing is fitted again, and no program that the study names is started.`,
		Example: `  mlesim merge shards --out result.json --out report.html
  mlesim merge 1.json 2.json 3.json
  mlesim merge shards --partial`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("merge needs the shards: name their folder, or their files")
			}
			if err := output.check(); err != nil {
				return err
			}
			result, err := a.merge(args, partial)
			if err != nil {
				return err
			}
			return output.deliver(a, result, nil)
		},
	}
	c.Flags().BoolVar(&partial, "partial", false, "report on the shards that are there, though some are missing or damaged")
	output.bind(c)
	return c
}

// merge joins the shards in the given files and folders.
func (a *app) merge(paths []string, partial bool) (*experiments.Result, error) {
	m := checkpoint.Merger{Own: thisProgram(), SkipDamaged: partial, Warn: a.warn}
	add := m.Add
	if len(paths) > 1 {
		add = m.AddIfShard // DIR/*.json also matches the study and its result
	}
	for _, path := range paths {
		if err := add(path); err != nil {
			return nil, err
		}
	}
	if m.Found() == 0 {
		return nil, fmt.Errorf("there is no shard in %.200s: save some with mlesim run --shard I/N --out DIR/I.json", strings.Join(paths, ", "))
	}
	missing := describeMissing(m.Missing(), m.Header.Shards)
	if missing != "" && !partial {
		return nil, fmt.Errorf("%s: run what is missing, or see the rest with --partial", missing)
	}
	result, err := tabulateShards(&m)
	if err == nil && missing != "" {
		result.Warnings = append(result.Warnings, "Of the study's parts, "+missing+".")
	}
	return result, err
}

func tabulateShards(m *checkpoint.Merger) (*experiments.Result, error) {
	study, err := studyOf(m.Header, "the shards")
	if err != nil {
		return nil, err
	}
	p, err := experiments.Prepare(study, experiments.Options{Workers: m.Header.Workers})
	if err != nil {
		return nil, err
	}
	if len(p.Jobs()) != len(m.Trees) {
		return nil, fmt.Errorf("the shards do not match their study: merge them with mlesim %s, which made them", m.Header.Version)
	}
	result := p.Tabulate(m.Trees)
	result.Run.Seconds = m.Header.Seconds
	return result, nil
}

func describeMissing(missing []int, shards int) string {
	switch len(missing) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("shard %d of %d is missing", missing[0], shards)
	}
	return fmt.Sprintf("shards %s of %d are missing", slurm.Ranges(missing), shards)
}
