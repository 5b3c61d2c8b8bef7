package experiments

import (
	"math"
	"strconv"

	"github.com/mlesim/mlesim/sim/fit"
)

// trialNumbers numbers the trials. A whole number stands for itself, however it
// is spelled (R writes 100000 as 1e+05). Other names get negative numbers.
type trialNumbers map[string]int64

func (t trialNumbers) number(name string) int64 {
	if n, err := strconv.ParseInt(name, 10, 64); err == nil && n >= 0 {
		return n
	}
	if n, known := t[name]; known {
		return n
	}
	n := int64(-1 - len(t))
	if v, err := strconv.ParseFloat(name, 64); err == nil && v >= 0 && v < 1<<53 && v == math.Trunc(v) {
		n = int64(v)
	}
	t[name] = n
	return n
}

// A trialSet keeps a bit for each trial, in words of 64.
type trialSet map[int64]uint64

func (s trialSet) has(trial int64) bool { return s[trial>>6]&(1<<(trial&63)) != 0 }

// add reports whether the trial is new.
func (s trialSet) add(trial int64) bool {
	word, bit := s[trial>>6], uint64(1)<<(trial&63)
	s[trial>>6] = word | bit
	return word&bit == 0
}

func (e *Estimate) hasLimits() bool { return !math.IsNaN(e.Lower) && !math.IsNaN(e.Upper) }

func (e *Estimate) hasInterval() bool {
	return !math.IsNaN(e.Value) && (e.hasLimits() || !math.IsNaN(e.SE) && !math.IsNaN(e.DF))
}

// criticals remembers the critical values of one level, as a t quantile is slow.
type criticals struct {
	level float64
	byDF  map[float64]float64
}

func (k *criticals) at(df float64) float64 {
	value, known := k.byDF[df]
	if !known {
		if value = fit.CriticalValue(k.level, df); len(k.byDF) < 1<<16 {
			k.byDF[df] = value
		}
	}
	return value
}

// holds reports whether e's interval holds v.
func (k *criticals) holds(e *Estimate, v float64) bool {
	if e.hasLimits() {
		return e.Lower <= v && v <= e.Upper
	}
	within := func(df float64) bool {
		half := k.at(df) * e.SE
		return e.Value-half <= v && v <= e.Value+half
	}
	// Welch's df differ in every row, but the whole numbers on either side
	// nearly always agree on the answer.
	if below := math.Floor(e.DF); below >= 1 && below != e.DF {
		if wide := within(below); wide == within(below+1) {
			return wide
		}
	}
	return within(e.DF)
}
