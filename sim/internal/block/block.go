// Package block takes the moments of a block of trials at once. That gives, to
// rounding, what adding one value at a time to a tally does, at a tenth of the cost.
// Each function measures from the first value, so that equal values give sums of
// exactly 0.
package block

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/tally"
)

// Moments returns those of the values less shift.
func Moments(values []float64, shift float64) tally.Moments {
	if len(values) == 0 {
		return tally.Moments{}
	}
	m := tally.Moments{N: int64(len(values))}
	m.Mean, m.M2, m.M3, m.M4 = kernel.Central(values, shift)
	return m
}

// A centre is a mean, as an offset from the first value.
type centre struct{ origin, offset float64 }

func centreOf(values []float64) centre {
	origin, sum := values[0], 0.0
	for _, v := range values {
		sum += v - origin
	}
	return centre{origin, sum / float64(len(values))}
}

func (c centre) deviation(v float64) float64 { return v - c.origin - c.offset }

// SixMoments returns those of the values.
func SixMoments(values []float64) tally.SixMoments {
	if len(values) == 0 {
		return tally.SixMoments{}
	}
	c := centreOf(values)
	var fifth, sixth float64
	for _, v := range values {
		d := c.deviation(v)
		square := d * d
		cube := square * d
		fifth += float64(cube * square)
		sixth += float64(cube * cube)
	}
	return tally.SixMoments{Moments: Moments(values, 0), M5: fifth, M6: sixth}
}

// Pairs gathers paired values.
type Pairs struct{ a, b []float64 }

// Add includes one more pair.
func (p *Pairs) Add(a, b float64) {
	p.a = append(p.a, a)
	p.b = append(p.b, b)
}

// Take returns the moments of the pairs, and forgets them.
func (p *Pairs) Take() tally.Pair {
	if len(p.a) == 0 {
		return tally.Pair{}
	}
	centreA, centreB := centreOf(p.a), centreOf(p.b)
	var m11, m21, m12, m22 float64
	for i := range p.a {
		a, b := centreA.deviation(p.a[i]), centreB.deviation(p.b[i])
		product := float64(a * b)
		m11 += product
		m21 += float64(product * a)
		m12 += float64(product * b)
		m22 += float64(product * product)
	}
	pair := tally.Pair{A: Moments(p.a, 0), B: Moments(p.b, 0), M11: m11, M21: m21, M12: m12, M22: m22}
	p.a, p.b = p.a[:0], p.b[:0]
	return pair
}

// An Entry is what the moments of a tally.Detail take from one estimate. Its SE and
// its Width count if they are finite.
type Entry struct{ Value, Truth, SE, Width float64 }

func (e Entry) hasSE() bool    { return e.SE >= 0 && e.SE <= math.MaxFloat64 }
func (e Entry) hasWidth() bool { return math.Abs(e.Width) <= math.MaxFloat64 }

// AddTo includes the entry in d at once, for estimates that come in no blocks.
func (e Entry) AddTo(d *tally.Detail) {
	miss := e.Value - e.Truth
	d.Errors.Add(miss)
	d.Estimates.Add(e.Value)
	d.Truths.Add(e.Truth)
	if e.Truth != 0 {
		d.Relative.Add(miss / e.Truth)
	}
	if e.hasSE() {
		d.Reported.Add(miss, e.SE*e.SE)
	}
	if e.hasWidth() {
		d.Widths.Add(e.Width)
	}
}

// EntryBytes is the memory of an entry among Entries.
const EntryBytes = 7 * 8

// Entries gathers a block's entries. The zero value is ready.
type Entries struct {
	errors, estimates, truths, relative, widths []float64
	reported                                    Pairs
}

// Add includes one more entry.
func (b *Entries) Add(e Entry) {
	miss := e.Value - e.Truth
	b.errors = append(b.errors, miss)
	b.estimates = append(b.estimates, e.Value)
	b.truths = append(b.truths, e.Truth)
	if e.Truth != 0 {
		b.relative = append(b.relative, miss/e.Truth)
	}
	if e.hasSE() {
		b.reported.Add(miss, e.SE*e.SE)
	}
	if e.hasWidth() {
		b.widths = append(b.widths, e.Width)
	}
}

// Reset forgets the entries, and keeps their memory.
func (b *Entries) Reset() {
	for _, column := range [...]*[]float64{
		&b.errors, &b.estimates, &b.truths, &b.relative, &b.widths, &b.reported.a, &b.reported.b,
	} {
		*column = (*column)[:0]
	}
}

// Fill sets the moments of d to those of the entries.
func (b *Entries) Fill(d *tally.Detail) {
	d.Errors = SixMoments(b.errors)
	d.Estimates = Moments(b.estimates, 0)
	d.Truths = Moments(b.truths, 0)
	d.Relative = Moments(b.relative, 0)
	d.Widths = Moments(b.widths, 0)
	d.Reported = b.reported.Take()
}
