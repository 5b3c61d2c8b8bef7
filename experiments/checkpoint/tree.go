package checkpoint

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/mlesim/mlesim/sim/tally"
)

// A coder moves the fields of a tree to or from bytes. Whole numbers are
// varints, floats are their 64 bits in little-endian order, and a list or text
// follows its length. Writing and reading share one walk, so they cannot differ.
type coder struct {
	data    []byte
	format  int
	reading bool
	broken  bool
}

func encodeTree(t tally.Tree, format int) []byte {
	c := coder{format: format}
	list(&c, (*[]tally.Set)(&t), 3, c.set)
	return c.data
}

func decodeTree(data []byte, format int) (tally.Tree, error) {
	c := coder{data: data, format: format, reading: true}
	var sets []tally.Set
	list(&c, &sets, 3, c.set)
	if c.broken || len(c.data) > 0 {
		return nil, errors.New("its tallies cannot be read")
	}
	var t tally.Tree
	return t, addAll(&t, sets)
}

func addAll(t *tally.Tree, sets []tally.Set) error {
	for _, s := range sets {
		if err := t.Add(s); err != nil {
			return err
		}
	}
	return nil
}

func (c *coder) set(s *tally.Set) {
	c.ints(&s.First, &s.Trials)
	list(c, &s.Quantities, 44, c.quantity)
}

func (c *coder) quantity(q *tally.Quantity) {
	c.text(&q.Estimator)
	c.text(&q.Target)
	c.text(&q.Reason)
	c.ints(&q.Failed, &q.Tied, &q.Intervals, &q.Covered, &q.FromZ, &q.FromT)
	c.moments(&q.Errors)
	optional(c, &q.Paired, 98, c.pair)
	list(c, &q.Sample, 8, c.float)
	list(c, &q.Limits, 16, func(l *[2]float64) { c.floats(&l[0], &l[1]) })
	if c.format >= 2 {
		optional(c, &q.Detail, 282, c.detail)
	}
}

func (c *coder) pair(p *tally.Pair) {
	c.moments(&p.A)
	c.moments(&p.B)
	c.floats(&p.M11, &p.M21, &p.M12, &p.M22)
}

func (c *coder) detail(d *tally.Detail) {
	c.pair(&d.Reported)
	c.ints(&d.Tests, &d.Rejected)
	c.moments(&d.Estimates)
	c.moments(&d.Truths)
	c.moments(&d.Relative)
	c.moments(&d.Widths)
	c.moments(&d.Errors.Moments)
	c.floats(&d.Errors.M5, &d.Errors.M6)
	c.ints(&d.SetAside)
}

func (c *coder) moments(m *tally.Moments) {
	c.ints(&m.N)
	c.floats(&m.Mean, &m.M2, &m.M3, &m.M4)
}

// optional codes a pointer as a list of no item or one.
func optional[T any](c *coder, item **T, size int, code func(*T)) {
	var items []T
	if *item != nil {
		items = append(items, **item)
	}
	list(c, &items, size, code)
	if c.reading && len(items) > 0 {
		*item = &items[0]
	}
}

// list codes items that take at least size bytes each.
func list[T any](c *coder, items *[]T, size int, code func(*T)) {
	if n := c.length(len(*items), size); c.reading && n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		code(&(*items)[i])
	}
}

// length refuses a count that the remaining bytes could not hold, before memory
// is taken for it.
func (c *coder) length(have, size int) int {
	n := int64(have)
	c.ints(&n)
	if c.reading && n > int64(len(c.data)/size) {
		c.fail()
		return 0
	}
	return int(n)
}

func (c *coder) text(s *string) {
	if n := c.length(len(*s), 1); c.reading {
		*s, c.data = string(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *s...)
	}
}

// ints codes counts, which are never negative.
func (c *coder) ints(values ...*int64) {
	for _, v := range values {
		if !c.reading {
			c.data = binary.AppendUvarint(c.data, uint64(*v))
		} else if u, n := binary.Uvarint(c.data); n > 0 && u < 1<<62 {
			*v, c.data = int64(u), c.data[n:]
		} else {
			c.fail()
		}
	}
}

func (c *coder) floats(values ...*float64) {
	for _, v := range values {
		c.float(v)
	}
}

func (c *coder) float(v *float64) {
	switch {
	case !c.reading:
		c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*v))
	case len(c.data) < 8:
		c.fail()
	default:
		*v, c.data = math.Float64frombits(binary.LittleEndian.Uint64(c.data)), c.data[8:]
	}
}

func (c *coder) fail() { c.data, c.broken = nil, true }
