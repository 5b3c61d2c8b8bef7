package study

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/experiments/studyfile"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// loadSaved returns the study of a result, or the one that submit stored, under the flags.
func (f *Flags) loadSaved(o studyfile.Options, path string, in io.Reader) (experiments.Study, error) {
	saved, err := readSaved(path, in)
	if err != nil {
		return saved, err
	}
	study, err := o.Change(saved)
	if err != nil {
		return study, fmt.Errorf("%s: %w", path, err)
	}
	isLeftOut := func(e sim.Estimator) bool {
		return !slices.ContainsFunc(study.Estimators, func(kept sim.Estimator) bool { return kept.Name == e.Name })
	}
	saved.Estimators = slices.DeleteFunc(saved.Estimators, isLeftOut)
	var programs []string
	for _, p := range Programs(saved) {
		programs = append(programs, strconv.Quote(shellquote.Join(p.Command...)))
	}
	if len(programs) > 0 && !f.allowExec {
		return study, fmt.Errorf("%s would run %s: add --allow-exec if you trust the file",
			path, strings.Join(programs, " and "))
	}
	f.startsSaved = len(programs) > 0
	return study, refuseGoCode(saved, path)
}

func readSaved(path string, in io.Reader) (experiments.Study, error) {
	var none experiments.Study
	switch checkpoint.KindOf(path) {
	case checkpoint.Shard:
		return none, fmt.Errorf("%s is a shard: join it with the others with mlesim merge", path)
	case checkpoint.Checkpoint:
		return none, fmt.Errorf(
			"%s is a checkpoint: to go on from it, repeat the command that had --checkpoint %[1]s", path)
	case checkpoint.Study:
		header, err := checkpoint.ReadStudy(path)
		if err != nil {
			return none, err
		}
		return decode(header.Study, path, header.Version)
	}
	packed, err := experiments.ReadPacked(in)
	if err != nil {
		return none, fmt.Errorf("%s: %w", path, err)
	}
	saved, unknownSetting := packed.Head()
	s := saved.Study
	hasScenarios := len(s.Scenarios) > 0 || len(s.Sources) > 0 || s.Process != nil || s.Sequence != nil
	if !hasScenarios || !slices.Contains([]string{"run", "sequence", "fit"}, saved.Kind) {
		return none, fmt.Errorf("%s, a result of %s, holds no study for run: "+
			"repeat that command, or show the result with mlesim report", path, saved.Kind)
	}
	return s, unreadStudy(unknownSetting, path, saved.Run.Version)
}

// OfShards returns the study that merged shards are of.
func OfShards(header checkpoint.Header) (experiments.Study, error) {
	study, err := decode(header.Study, "the shards", header.Version)
	if err != nil {
		return study, err
	}
	return study, refuseGoCode(study, "the shards")
}

// decode refuses a key that it does not know, since leaving it out would make another study.
func decode(text json.RawMessage, where, version string) (experiments.Study, error) {
	var study experiments.Study
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&study)
	return study, unreadStudy(err, where, version)
}

func unreadStudy(err error, where, version string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the study in %s (%v): use mlesim %s, which made it", where, err, version)
}

// refuseGoCode refuses a study that a Go program supplied a part of. A file keeps
// only the name of such a part.
func refuseGoCode(study experiments.Study, where string) error {
	const fix = "which no file can hold: use the Go program that made the study"
	if len(study.Sources) > 0 && study.Process == nil {
		return fmt.Errorf("the study in %s draws its data with Go code, %s", where, fix)
	}
	for _, e := range study.Estimators {
		if _, unknown := fit.ByName(e.Name); unknown != nil && len(e.Command) == 0 && study.Process == nil {
			return fmt.Errorf("the estimator %q in %s is neither built in nor a command, so it is Go code, %s",
				e.Name, where, fix)
		}
	}
	return nil
}
