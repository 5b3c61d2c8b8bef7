package summary

import (
	"math"
	"strconv"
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
