package law

import (
	"math"
	"math/rand/v2"

	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/internal/vec"
)

// piece is the most rows that a transform takes at once.
const piece = 128

// mostArguments is the most that any law has.
const mostArguments = 2

// A transform turns the variates v into draws, in place. Each argument is a column as long as v, and in its domain.
type transform func(s *Sampler, v []float64, args [][]float64)

// A Sampler draws columns from a law, in two steps. Each row first gets one variate, uniform or normal, that no
// argument affects. Its draw is then a function of that variate and its own arguments. So other arguments, in this row
// or any other, leave the random numbers where they were. A Sampler is not safe for concurrent use.
type Sampler struct {
	law  *Law
	args [][]float64
	// repeated holds each argument that is the same in all rows, as a column.
	repeated [mostArguments][]float64
	spare    []float64
	row      [mostArguments]float64
	source   rand.PCG
}

// NewSampler returns a sampler of the law.
func (l *Law) NewSampler() *Sampler {
	s := &Sampler{law: l, args: make([][]float64, len(l.Arguments)), spare: vec.Make(piece)}
	for k := range s.args {
		s.repeated[k] = vec.Make(piece)
	}
	return s
}

// Variates fills v, which must come from vec.Make, with the variates of one trial.
func (s *Sampler) Variates(v []float64, key kernel.Key, trial int64) {
	if s.law.fromNormal {
		Normals(v, key, trial)
		return
	}
	kernel.Uniforms(key, trial*kernel.Lanes, 0, 1, wholeRows(v))
}

// Normals fills v, which must come from vec.Make, with the standard normal draws of one trial. Where a curve gives the
// kernel's streams to eight trials, a column takes all eight for one, and deals its rows among them.
func Normals(v []float64, key kernel.Key, trial int64) {
	kernel.Normals(key, trial*kernel.Lanes, wholeRows(v))
}

// VariatesFrom fills v with variates from any source.
func (s *Sampler) VariatesFrom(v []float64, src rand.Source) {
	random := rand.New(src)
	for i := range v {
		if s.law.fromNormal {
			v[i] = random.NormFloat64()
		} else {
			v[i] = float64(src.Uint64()>>12) * 0x1p-52
		}
	}
}

func wholeRows(v []float64) []float64 {
	return v[:(len(v)+kernel.Lanes-1)/kernel.Lanes*kernel.Lanes]
}

// Draw turns the variates v[from:to] into draws. Each argument is a column, or one value for all rows. A row whose
// arguments are outside the law's domain gets NaN.
func (s *Sampler) Draw(v []float64, args [][]float64, from, to int) {
	for ; from < to; from += piece {
		end := min(from+piece, to)
		switch {
		case s.load(args, from, end):
			s.law.draw(s, v[from:end], s.args)
		case end-from == 1:
			v[from] = math.NaN()
		default:
			for row := from; row < end; row++ {
				s.Draw(v, args, row, row+1)
			}
		}
	}
}

// load takes some rows of the arguments, and reports whether all are in the law's domain.
func (s *Sampler) load(args [][]float64, from, to int) bool {
	varies := false
	for k, column := range args {
		domain := &s.law.Arguments[k].Domain
		if len(column) > 1 {
			varies = true
			s.args[k] = column[from:to]
			if !domain.HasAll(s.args[k]) {
				return false
			}
			continue
		}
		if !domain.Has(column[0]) {
			return false
		}
		if math.Float64bits(s.repeated[k][0]) != math.Float64bits(column[0]) {
			vec.Fill(s.repeated[k], column[0])
		}
		s.args[k] = s.repeated[k][:to-from]
	}
	if s.law.Holds == nil {
		return true
	}
	for i := 0; i == 0 || varies && i < to-from; i++ {
		if !s.law.Holds(s.argumentsAt(i)) {
			return false
		}
	}
	return true
}

func (s *Sampler) argumentsAt(i int) []float64 {
	for k, column := range s.args {
		s.row[k] = column[i]
	}
	return s.row[:len(s.args)]
}

// sourceOf returns a generator that starts from a row's uniform variate, for a method that needs more than one.
func (s *Sampler) sourceOf(u float64) rand.Source {
	word := uint64(u * (1 << 52))
	s.source.Seed(word, word)
	return &s.source
}

// eachRow is the transform of a law that is drawn by rejection.
func eachRow(draw func(args []float64, src rand.Source) float64) transform {
	return func(s *Sampler, v []float64, _ [][]float64) {
		for i, u := range v {
			v[i] = draw(s.argumentsAt(i), s.sourceOf(u))
		}
	}
}

// halfStep is half the distance between uniform variates. Adding it to one keeps it clear of 0, and is exact.
const halfStep = 0x1p-53

// toExponentials turns uniform variates into unit exponential ones, by inversion.
func toExponentials(v []float64) {
	vec.Affine(v, -1, v, 1-halfStep)
	vec.Log(v, v)
	vec.Scale(v, -1, v)
}
