package sequence

import (
	"math"
	"slices"
	"sync"
)

// A table is the source's law of one term. It has a row for each value of the
// tokens seen, and in it a cell for each value of the target.
type table struct {
	// The cell of sequence x is high[x/len(low)] + low[x%len(low)]: two short
	// lists in place of one as long as the source.
	high, low []int32
	p         []float64 // probability of the cell
	logExact  []float64 // log of its probability given its row; 0 where p is 0
}

func (s *Source) newTable(t term) *table {
	stride, cells := make([]int32, s.length), s.tokens
	stride[t.target] = 1
	for i := s.length - 1; i >= 0; i-- {
		if t.sees.has(i) {
			stride[i] = int32(cells)
			cells *= s.tokens
		}
	}
	b := &table{high: s.offsets(stride[:s.length/2]), low: s.offsets(stride[s.length/2:]), p: make([]float64, cells)}
	for i, high := range b.high {
		for j, p := range s.joint[i*len(b.low):][:len(b.low)] {
			b.p[high+b.low[j]] += p
		}
	}
	b.logExact = make([]float64, 0, cells)
	for row := range slices.Chunk(b.p, s.tokens) {
		b.logExact = appendLogShares(b.logExact, row)
	}
	return b
}

// offsets lists the sum of token·stride for every choice of a token for each stride.
func (s *Source) offsets(strides []int32) []int32 {
	all := []int32{0}
	for _, stride := range strides {
		longer := make([]int32, 0, len(all)*s.tokens)
		for _, offset := range all {
			for token := range int32(s.tokens) {
				longer = append(longer, offset+token*stride)
			}
		}
		all = longer
	}
	return all
}

// appendLogShares appends the log of each entry's share of its row. An
// impossible cell gets 0: it is never drawn, and has no weight in a score.
func appendLogShares(dst, row []float64) []float64 {
	sum := 0.0
	for _, p := range row {
		sum += p
	}
	for _, p := range row {
		if p > 0 {
			p = math.Log(p / sum)
		}
		dst = append(dst, p)
	}
	return dst
}

func (b *table) cell(x int32) int32 {
	n := uint32(len(b.low))
	return b.high[uint32(x)/n] + b.low[uint32(x)%n]
}

// exactLoss is the mean loss, on a sample, of the source's own conditional.
func (b *table) exactLoss(d *sample) (loss float64) {
	for _, x := range d.distinct {
		loss -= float64(d.count[x]) * b.logExact[b.cell(x)]
	}
	return loss / float64(d.size)
}

// counter is the table learner. It estimates a conditional by
// (count + ½) / (row total + tokens/2); without the ½, an empty cell would make
// the expected loss infinite at every sample size.
type counter struct{ counts []int32 }

// loss fits a term to a sample, and returns the fit's expected loss on the source.
func (c *counter) loss(b *table, tokens int, d *sample) (loss float64) {
	c.counts = slices.Grow(c.counts[:0], len(b.p))[:len(b.p)]
	clear(c.counts)
	for _, x := range d.distinct {
		c.counts[b.cell(x)] += d.count[x]
	}
	logs := smallLogs()
	for row := 0; row < len(b.p); row += tokens {
		total, mass, sum := 0, 0.0, 0.0
		for i, p := range b.p[row : row+tokens] {
			twice := 2*int(c.counts[row+i]) + 1
			total, mass, sum = total+twice, mass+p, sum+p*logs.of(twice)
		}
		loss += mass*logs.of(total) - sum
	}
	return loss
}

// logTable spares most of the logarithms of counts, which otherwise take most of a trial.
type logTable [1 << 13]float64

var smallLogs = sync.OnceValue(func() *logTable {
	t := new(logTable)
	for i := range t {
		t[i] = math.Log(float64(i))
	}
	return t
})

func (t *logTable) of(n int) float64 {
	if n < len(t) {
		return t[n]
	}
	return math.Log(float64(n))
}
