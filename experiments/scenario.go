package experiments

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// A Grid stands for every combination of its lists. An empty list keeps the
// setting of Base.
type Grid struct {
	Base      sim.Scenario
	N, Degree []int
	Beta      []float64
	Noise     []string
}

// Scenarios returns the grid's resolved scenarios, with n varying fastest.
// Cells with fewer points than coefficients are left out and named, unless no
// other cell remains.
func (g Grid) Scenarios() (scenarios []sim.Scenario, skipped []Label, err error) {
	size := 1.0
	for _, length := range []int{len(g.N), len(g.Degree), len(g.Beta), len(g.Noise)} {
		size *= float64(max(length, 1))
	}
	if size > maxScenarios {
		return nil, nil, tooManyScenarios(size)
	}
	cells := []sim.Scenario{g.Base}
	cells = cross(cells, g.Noise, func(s *sim.Scenario, v string) { s.Noise = v })
	cells = cross(cells, g.Beta, func(s *sim.Scenario, v float64) { s.Beta = v })
	cells = cross(cells, g.Degree, func(s *sim.Scenario, v int) { s.Degree = &v })
	cells = cross(cells, g.N, func(s *sim.Scenario, v int) { s.N = v })

	var impossible error
	for _, cell := range cells {
		resolved, err := cell.Resolve()
		switch {
		case err == nil:
			scenarios = append(scenarios, resolved)
		case !errors.Is(err, sim.ErrTooFewPoints):
			return nil, nil, err
		default:
			impossible, skipped = err, append(skipped, cellLabel(cell))
		}
	}
	if len(scenarios) == 0 {
		return nil, nil, impossible
	}
	return scenarios, skipped, nil
}

func cross[T any](cells []sim.Scenario, values []T, set func(*sim.Scenario, T)) []sim.Scenario {
	if len(values) == 0 {
		return cells
	}
	crossed := make([]sim.Scenario, 0, len(cells)*len(values))
	for _, cell := range cells {
		for _, v := range values {
			set(&cell, v)
			crossed = append(crossed, cell)
		}
	}
	return crossed
}

// cellLabel names a scenario by those of the grid's settings that it has.
func cellLabel(s sim.Scenario) Label {
	var l Label
	if s.N != 0 {
		l = append(l, NumberSetting("n", float64(s.N)))
	}
	if s.Degree != nil {
		l = append(l, NumberSetting("degree", float64(*s.Degree)))
	}
	if s.Beta != 0 {
		l = append(l, NumberSetting("beta", s.Beta))
	}
	if s.Noise != "" {
		l = append(l, Setting{Name: "noise", Value: s.Noise})
	}
	return l
}

// LabelOf returns the label of a resolved scenario: n, degree, beta, noise and
// design, and whatever else is not at its default.
func LabelOf(s sim.Scenario) Label {
	l := cellLabel(s)
	add := func(name, value string) {
		if value != "" {
			l = append(l, Setting{Name: name, Value: value})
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
		words[i] = formatNumber(v)
	}
	return strings.Join(words, ",")
}
