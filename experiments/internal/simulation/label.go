package simulation

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// CellLabel names a scenario by those of the grid's settings that it has.
func CellLabel(s sim.Scenario) result.Label {
	var l result.Label
	if s.N != 0 {
		l = append(l, result.NumberSetting("n", float64(s.N)))
	}
	if s.Degree != nil {
		l = append(l, result.NumberSetting("degree", float64(*s.Degree)))
	}
	if s.Beta != 0 {
		l = append(l, result.NumberSetting("beta", s.Beta))
	}
	if s.Noise != "" {
		l = append(l, result.Setting{Name: "noise", Value: s.Noise})
	}
	return l
}

// LabelOf adds to CellLabel the design, and whatever else is not at its default.
func LabelOf(s sim.Scenario) result.Label {
	l := CellLabel(s)
	add := func(name, value string) {
		if value != "" {
			l = append(l, result.Setting{Name: name, Value: value})
		}
	}
	add("design", string(s.Design))
	if s.Design == model.Given {
		add("x", describePoints(s))
	} else if s.XRange != [2]float64{0, 1} {
		add("x_range", joinNumbers(s.XRange[:]))
	}
	add("truth", s.Truth)
	add("model", s.Model)
	if s.NoIntercept {
		add("intercept", "no")
	}
	if !hasDefaultW(s) {
		add("w", joinNumbers(s.W))
	}
	return l
}

func hasDefaultW(s sim.Scenario) bool {
	plain, err := sim.Scenario{N: s.N, Degree: s.Degree}.Resolve()
	return err == nil && s.Model == "" && slices.Equal(plain.W, s.W)
}

// describePoints spells out a few points, and gives a digest of many.
func describePoints(s sim.Scenario) string {
	if len(s.X) <= 8 && len(s.MoreX) == 0 {
		return joinNumbers(s.X)
	}
	digest := sha256.New()
	var word [8]byte
	for _, column := range append([][]float64{s.X}, s.MoreX...) {
		for _, v := range column {
			binary.BigEndian.PutUint64(word[:], math.Float64bits(v))
			digest.Write(word[:])
		}
	}
	return fmt.Sprintf("#%x", digest.Sum(nil)[:6])
}

func joinNumbers(values []float64) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = result.NumberSetting("", v).Value
	}
	return strings.Join(words, ",")
}
