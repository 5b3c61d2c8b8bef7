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

// streams holds the SFC64 states of Lanes trials: every a, every b, every c, and the counter that they share.
type streams = [3*Lanes + 1]uint64

const atB, atC, atCounter = Lanes, 2 * Lanes, 3 * Lanes

// start seeds the streams of the Lanes trials that begin at first.
func (k Key) start(first int64, s *streams) {
	a, b, c := k.at(first)
	start(a, b, c, s)
}

func startGo(a, b, c uint64, s *streams) {
	for l := range Lanes {
		step := uint64(l) * gamma
		s[l], s[atB+l], s[atC+l] = mix(a+step), mix(b+step), mix(c+step)
	}
	s[atCounter] = 1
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
	require(len(x)%Lanes == 0, "x must hold whole rows")
	var s streams
	k.start(first, &s)
	for i := 0; i < len(x); i += pieceRows * Lanes {
		uniforms(&s, lo, hi-lo, piece(x, i))
	}
}

func uniformsGo(s *streams, lo, width float64, x []float64) {
	for l := range Lanes {
		a, b, c, counter := s[l], s[atB+l], s[atC+l], s[atCounter]
		for i := l; i < len(x); i += Lanes {
			var word uint64
			word, a, b, c = sfc64(a, b, c, counter)
			counter++
			x[i] = math.FMA(unit(word), width, lo)
		}
		s[l], s[atB+l], s[atC+l] = a, b, c
	}
	s[atCounter] += uint64(len(x) / Lanes)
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
