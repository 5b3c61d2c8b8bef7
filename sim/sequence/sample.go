package sequence

import "math/rand/v2"

// sampler draws sequences by inverting their cumulative probability. A guide
// table says where to start looking, so a draw takes about one comparison.
type sampler struct {
	cumulative []float64
	guide      []int32 // a power of two long, so that u·len is exact
}

func newSampler(joint []float64) sampler {
	cumulative, sum := make([]float64, len(joint)), 0.0
	for i, p := range joint {
		sum += p
		cumulative[i] = sum
	}
	for i := range cumulative {
		cumulative[i] /= sum // exactly 1 from the last possible sequence on
	}
	size := 1 << 12
	for size < len(joint) {
		size *= 2
	}
	guide, x := make([]int32, size), int32(0)
	for i := range guide {
		for cumulative[x] <= float64(i)/float64(size) {
			x++
		}
		guide[i] = x
	}
	return sampler{cumulative, guide}
}

// at returns the sequence at the quantile u, from 0 up to but not including 1.
func (s sampler) at(u float64) int32 {
	x := s.guide[int(u*float64(len(s.guide)))]
	for s.cumulative[x] <= u {
		x++
	}
	return x
}

// A sample is one trial's data: how often each sequence was drawn.
type sample struct {
	size     int
	distinct []int32
	count    []int32 // by sequence
}

func (d *sample) draw(s *Source, size int, rng *rand.PCG) {
	d.reset(s, size)
	for range size {
		x := s.sampler.at(float64(rng.Uint64()>>11) / (1 << 53))
		if d.count[x] == 0 {
			d.distinct = append(d.distinct, x)
		}
		d.count[x]++
	}
}

// repeat makes the sample size copies of one sequence.
func (d *sample) repeat(s *Source, size int, tokens []int) {
	d.reset(s, size)
	x := 0
	for _, token := range tokens {
		x = x*s.tokens + token
	}
	d.distinct, d.count[x] = append(d.distinct, int32(x)), int32(size)
}

func (d *sample) reset(s *Source, size int) {
	if d.count == nil {
		d.count = make([]int32, len(s.joint))
	}
	for _, x := range d.distinct {
		d.count[x] = 0
	}
	d.size, d.distinct = size, d.distinct[:0]
}

// list returns the sequences one by one.
func (d *sample) list() []int32 {
	all := make([]int32, 0, d.size)
	for _, x := range d.distinct {
		for range d.count[x] {
			all = append(all, x)
		}
	}
	return all
}

// shuffle is Fisher and Yates's. It is written out because seeded results must
// not change with the way that a Go release turns bits into integers.
func shuffle[T any](v []T, rng *rand.PCG) {
	for i := len(v) - 1; i > 0; i-- {
		j := rng.Uint64() % uint64(i+1) // biased by under 1e-12
		v[i], v[j] = v[j], v[i]
	}
}
