package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/sim/suggest"
)

// Noise is a symmetric law of noise, scaled to variance 1 if it has a variance
// and to scale 1 otherwise. Get one from ParseNoise.
type Noise struct {
	name string
	law  law
}

type law interface {
	draw(dst []float64, src rand.Source)
	moment(order int) float64
}

// A family is written name, or name:A:B with its parameters.
type family struct {
	usage string
	with  func(parameters []float64) (law, error)
}

var families = []family{
	{"normal", plain(normal{})},
	{"laplace", plain(laplace{})},
	{"t:NU", newStudent},
	{"uniform", plain(uniform{})},
	{"contaminated:SHARE:SDRATIO", newContaminated},
}

func plain(l law) func([]float64) (law, error) {
	return func([]float64) (law, error) { return l, nil }
}

// NoiseNames returns the forms that ParseNoise reads, such as "t:NU".
func NoiseNames() []string {
	var names []string
	for _, f := range families {
		names = append(names, f.usage)
	}
	return names
}

// ParseNoise reads the name of a law, such as "normal" or "t:5".
func ParseNoise(text string) (Noise, error) {
	words := strings.Split(strings.ToLower(strings.TrimSpace(text)), ":")
	for _, f := range families {
		form := strings.Split(f.usage, ":")
		if form[0] != words[0] {
			continue
		}
		if len(words) != len(form) {
			return Noise{}, fmt.Errorf("noise %q has the wrong number of parameters: write %s", text, f.usage)
		}
		parameters := make([]float64, len(words)-1)
		for i, word := range words[1:] {
			v, err := strconv.ParseFloat(word, 64)
			if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
				return Noise{}, fmt.Errorf("noise %q: %s must be a finite number", text, form[i+1])
			}
			// The name keys the random stream, so t:5.0 must be t:5.
			parameters[i], words[i+1] = v, strconv.FormatFloat(v, 'g', -1, 64)
		}
		l, err := f.with(parameters)
		if err != nil {
			return Noise{}, fmt.Errorf("noise %q: %w", text, err)
		}
		return Noise{name: strings.Join(words, ":"), law: l}, nil
	}
	return Noise{}, suggest.Unknown("noise", text, NoiseNames())
}

// String returns the law's name in its standard spelling.
func (n Noise) String() string { return n.name }

// IsNormal reports whether the law is the normal one.
func (n Noise) IsNormal() bool { return n.law == law(normal{}) }

// Draw fills dst with independent draws from the law.
func (n Noise) Draw(dst []float64, src rand.Source) { n.law.draw(dst, src) }

// Moment returns E|e|^order for an even order, or +Inf where it does not exist.
func (n Noise) Moment(order int) float64 { return n.law.moment(order) }
