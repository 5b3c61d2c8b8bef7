package studyfile

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
)

// trialSettings holds the settings that every kind of study has.
type trialSettings struct {
	Count int64
	Seed  uint64
	Alpha float64
}

const defaultSeed = 1

// keys returns the keys that set t.
func (t *trialSettings) keys() setting.Keys {
	return setting.Keys{{
		Name: "trials", Value: setting.One(&t.Count, setting.WholeFrom[int64](2)), Default: "10000",
		Usage: "the `number` of data sets to draw and refit, also as 1e8 or 10_000",
	}, {
		Name: "seed", Value: setting.One(&t.Seed, parseSeed), Default: strconv.Itoa(defaultSeed),
		Usage: "the `number` that fixes all random draws",
	}, {
		Name: "alpha", Value: setting.One(&t.Alpha, parseProbability), Default: "1e-6",
		Usage: "the `probability` with which correct code may fail, over the whole command",
	}}
}

// sequenceKeys is keys for a study of sequences, in which one network is worth training.
func (t *trialSettings) sequenceKeys() setting.Keys {
	keys := t.keys()
	*keys.Find("trials") = setting.Key{
		Name: "trials", Value: setting.One(&t.Count, setting.WholeFrom[int64](1)),
		Usage: "the `number` of samples to draw and fit (default 10000, or 4 with xlnet)",
	}
	return keys
}

func (t trialSettings) study() experiments.Study {
	return experiments.Study{Trials: t.Count, Seed: t.Seed, Alpha: t.Alpha}
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is no seed: give a whole number from 0 to %d", text, uint64(math.MaxUint64))
	}
	return seed, nil
}

func parseProbability(text string) (float64, error) {
	v, err := setting.Number(text)
	if err == nil && !(v > 0 && v < 1) {
		err = fmt.Errorf("%s is not a probability: give a number between 0 and 1, such as 0.95 for 95%%", text)
	}
	return v, err
}
