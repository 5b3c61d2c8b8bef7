package chart

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// A scale is an axis with its range settled.
type scale struct {
	Axis
	span
	reversed bool
}

// margin is the share of the data's range that is left free at each end.
const margin = 0.05

func newScale(a Axis, data span) scale {
	switch {
	case len(a.Categories) > 0:
		a.Log = false
		return scale{Axis: a, span: span{-0.5, float64(len(a.Categories)) - 0.5}}
	case a.Min < a.Max && a.shows(a.Min) && a.shows(a.Max):
		data = span{a.Min, a.Max}
		if !data.flat() {
			return scale{Axis: a, span: data}
		}
	case data.empty():
		data = span{1, 1}
	}
	if a.Log {
		pad := max(math.Exp(margin*(math.Log(data.hi)-math.Log(data.lo))), 1.05)
		return scale{Axis: a, span: span{max(data.lo/pad, 2e-300), min(data.hi*pad, 5e299)}}
	}
	pad := margin * (data.hi - data.lo)
	if data.flat() {
		pad = math.Abs(data.hi) / 10
		if pad < 1e-290 {
			pad = 1
		}
	}
	return scale{Axis: a, span: span{data.lo - pad, data.hi + pad}}
}

// flat reports whether the ends differ by no more than rounding.
func (s span) flat() bool { return s.hi-s.lo <= max(1e-14*math.Abs(s.hi), 1e-290) }

// fraction returns how far along the axis v lies. Far outliers are drawn in,
// so that clipping stays accurate.
func (s scale) fraction(v float64) float64 {
	f := (v - s.lo) / (s.hi - s.lo)
	if s.Log {
		f = (math.Log(v) - math.Log(s.lo)) / (math.Log(s.hi) - math.Log(s.lo))
	}
	if s.reversed {
		f = 1 - f
	}
	return min(max(f, -1e4), 1e4)
}

// Normalize makes a scale a plot.Normalizer. It has its own range.
func (s scale) Normalize(_, _, v float64) float64 { return s.fraction(s.floor(v)) }

// floor moves what lies below a log axis to its foot.
func (s scale) floor(v float64) float64 {
	if s.Log && v < s.lo {
		return s.lo
	}
	return v
}

// ticks returns about count marks, placed as fractions of the axis, and the
// axis's label, which names any offset taken from them.
func (s scale) ticks(count int) (marks []plot.Tick, label string) {
	if len(s.Categories) > 0 {
		for i, name := range s.Categories {
			marks = append(marks, plot.Tick{Value: s.fraction(float64(i)), Label: name})
		}
		return marks, s.Label
	}
	values, offset := s.logValues(count), 0.0
	if len(values) < 2 {
		values, offset = s.linearValues(count)
	}
	factor, unit := 1.0, ""
	if s.Percent {
		factor, unit = 100, "%"
	}
	for _, v := range values {
		size := math.Abs(v)
		if !s.Log { // one notation for the whole axis
			size = max(-values[0], values[len(values)-1])
		} else if v < 0.01 {
			size = values[0]
		}
		marks = append(marks, plot.Tick{
			Value: s.fraction(v + offset), Label: tickText(factor*v, factor*size, 8) + unit,
		})
	}
	if offset == 0 {
		return marks, s.Label
	}
	sign := " − "
	if offset < 0 {
		sign, offset = " + ", -offset
	}
	return marks, cmp.Or(s.Label, "value") + sign + tickText(factor*offset, factor*offset, 15) + unit
}

// linearValues returns round values. Where they would differ only in late
// digits, as timestamps do, it returns them less a round offset.
func (s scale) linearValues(count int) (values []float64, offset float64) {
	width := s.hi - s.lo
	power := math.Pow10(int(math.Floor(math.Log10(width / float64(count)))))
	step := power
	for _, multiple := range []float64{2, 5, 10} {
		if width/step > float64(count) {
			step = multiple * power
		}
	}
	if s.Integer {
		step = max(step, 1)
	}
	if math.Abs(s.hi) > 1e5*step {
		offset = math.Round((s.lo+s.hi)/2/(100*power)) * 100 * power
	}
	first := math.Ceil((s.lo-offset)/step - 1e-9)
	for k := range count + 1 {
		if v := (first + float64(k)) * step; v <= s.hi-offset+1e-9*step {
			values = append(values, v)
		}
	}
	return values, offset
}

// logValues returns the densest round values of a log axis that are not too many.
func (s scale) logValues(count int) []float64 {
	if !s.Log {
		return nil
	}
	first, last := int(math.Floor(math.Log10(s.lo))), int(math.Ceil(math.Log10(s.hi)))
	stride := max((last-first+count)/(count+1), 1)
	var values []float64
	for _, multiples := range [][]float64{{1, 2, 5}, {1, 3}, {1}} {
		values = nil
		for e := first; e <= last; e++ {
			for _, m := range multiples {
				if v := m * math.Pow10(e); e%stride == 0 && v >= s.lo && v <= s.hi {
					values = append(values, v)
				}
			}
		}
		if len(values) <= count+1 && stride == 1 {
			break
		}
	}
	return values
}

// tickText takes its notation from size.
func tickText(v, size float64, digits int) string {
	if v == 0 {
		return "0"
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if size < 0.99e-4 || size >= 1e6 {
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
		exponent, _ := strconv.Atoi(power)
		text = mantissa + "e" + strconv.Itoa(exponent)
	}
	return strings.ReplaceAll(text, "-", "−")
}
