package studyfile

import (
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/process"
)

// Settings is a study as people write it: lists that multiply into a grid, and
// names of files that are not read yet. It is filled in through its keys.
type Settings struct {
	trials     trialSettings
	estimators estimatorSettings
	curves     curveSettings
	process    processSettings
	sequences  sequenceSettings
}

// TrialKeys returns trials, seed and alpha.
func (s *Settings) TrialKeys() setting.Keys { return s.trials.keys() }

// CurveKeys returns the keys of a curve, its noise and its design.
func (s *Settings) CurveKeys() setting.Keys { return s.curves.keys() }

// ProcessKeys returns the keys that a study with data lines or a generator adds.
func (s *Settings) ProcessKeys() setting.Keys { return s.process.keys() }

// EstimatorKeys returns the keys that choose the estimators, and say how they run.
func (s *Settings) EstimatorKeys() setting.Keys { return s.estimators.keys() }

// SequenceKeys returns all the keys of a study of sequences, which shares no others.
func (s *Settings) SequenceKeys() setting.Keys {
	return slices.Concat(s.sequences.keys(), s.trials.sequenceKeys())
}

// keys returns the keys of every kind of study.
func (s *Settings) keys() setting.Keys {
	return slices.Concat(s.TrialKeys(), s.EstimatorKeys(), s.CurveKeys(), s.ProcessKeys(), s.sequences.keys())
}

// Base returns the study without scenarios: what TrialKeys and EstimatorKeys have set.
func (s *Settings) Base() experiments.Study {
	study := s.trials.study()
	study.Estimators, study.Common = s.estimators.list(), s.estimators.Common
	study.Level, study.Engine = s.estimators.Level, s.estimators.Engine
	return study
}

// Degrees returns what the key degree has set.
func (s *Settings) Degrees() []int { return s.curves.Grid.Degree }

// Targets returns what the key target has set.
func (s *Settings) Targets() []process.Definition { return s.process.Targets }

// XFile returns what x-file and the keys that describe it have set.
func (s *Settings) XFile() DataFile { return s.curves.XFile }
