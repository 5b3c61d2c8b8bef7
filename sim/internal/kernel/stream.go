package kernel

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/bits"
)

// A Key names a family of random streams, one for each trial. The streams are frozen: a change to anything in this
// file or in normal.go changes every published result.
//
// A trial's stream is Doty-Humphrey's SFC64, started from the state mix(word + trial·γ) for each key word, with its
// counter at 1. The three words come from SHA-256, so two keys are shifted copies of each other with probability 2⁻¹²⁸.
// SFC64 was preferred to xoshiro256++ because AVX2 has no rotation: it takes 8 instructions a word against 14.
type Key struct {
	a, b, c uint64
}

// NewKey returns the key for a seed, a sample size and a purpose such as "normal", "x" or "t:5".
// Use a key for one purpose only: Normals and Uniforms read the same words.
func NewKey(seed uint64, n int, stream string) Key {
	text := binary.LittleEndian.AppendUint64(nil, seed)
	text = binary.LittleEndian.AppendUint64(text, uint64(n))
	sum := sha256.Sum256(append(text, stream...))
	word := binary.LittleEndian.Uint64
	return Key{word(sum[0:]), word(sum[8:]), word(sum[16:])}
}

// at returns the key words plus trial·γ.
func (k Key) at(trial int64) (a, b, c uint64) {
	step := uint64(trial) * gamma
	return k.a + step, k.b + step, k.c + step
}

// Seed returns 128 bits with which to seed another generator for one trial.
func (k Key) Seed(trial int64) (hi, lo uint64) {
	a, b, _ := k.at(trial)
	return mix(a), mix(b)
}

// gamma is the increment of SplitMix64, 2⁶⁴ over the golden ratio.
const gamma = 0x9e3779b97f4a7c15

// mix is the output function of SplitMix64, a bijection in which every input bit reaches every output bit.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Streams holds the SFC64 states of a batch of trials: every a, every b and every c.
type Streams []uint64

// NewStreams returns one worker's memory for drawing batches of the given width.
func NewStreams(width int) Streams {
	requireWidth(width)
	return make(Streams, 3*width)
}

// start seeds the streams of the trials that begin at first, to fill x, and returns their number.
func (s Streams) start(k Key, first int64, x []float64) (width int) {
	width = len(s) / 3
	require(len(x)%width == 0, "the draws must fill whole rows")
	a, b, c := k.at(first)
	start(a, b, c, width, s)
	return width
}

func startGo(a, b, c uint64, width int, s []uint64) {
	for l := range width {
		step := uint64(l) * gamma
		s[l], s[width+l], s[2*width+l] = mix(a+step), mix(b+step), mix(c+step)
	}
}

// sfc64 takes one step.
func sfc64(a, b, c, counter uint64) (word, nextA, nextB, nextC uint64) {
	word = a + b + counter
	return word, b ^ b>>11, c + c<<3, bits.RotateLeft64(c, 24) + word
}

// unit maps the top 52 bits of a word to [0, 1).
func unit(word uint64) float64 {
	return math.Float64frombits(word>>12|0x3ff<<52) - 1
}

// Uniforms fills x with draws from the uniform law on [lo, hi] for the Lanes trials that begin at first.
func Uniforms(k Key, first int64, lo, hi float64, x []float64) {
	var s [3 * Lanes]uint64
	Streams(s[:]).Uniforms(k, first, lo, hi, x)
}

// Uniforms is like the function of that name, for a batch.
func (s Streams) Uniforms(k Key, first int64, lo, hi float64, x []float64) {
	width := s.start(k, first, x)
	for i := 0; i*width < len(x); i += pieceRows {
		uniforms(s, 1+i, width, lo, hi-lo, x[i*width:min((i+pieceRows)*width, len(x))])
	}
}

func uniformsGo(s []uint64, counter, width int, lo, span float64, x []float64) {
	for l := range width {
		a, b, c, count := s[l], s[width+l], s[2*width+l], uint64(counter)
		for i := uint(l); i < uint(len(x)); i += uint(width) {
			var word uint64
			word, a, b, c = sfc64(a, b, c, count)
			count++
			x[i] = math.FMA(unit(word), span, lo)
		}
		s[l], s[width+l], s[2*width+l] = a, b, c
	}
}

// SmallSeed returns a seed below 2³¹ for another language's generator. It is a keyed
// permutation of the trial's number, so no two of the first 2³¹ trials share one, as
// two in 50,000 would if it were a hash. Results rest on it, so it is frozen.
func (k Key) SmallSeed(trial int64) int32 {
	const mask = 1<<31 - 1
	x := uint64(trial)
	for _, word := range [...]uint64{k.a, k.b, k.c} {
		x = (x + word) * gamma & mask // gamma is odd, so this can be undone
		x ^= x >> 15
	}
	return int32(x)
}
