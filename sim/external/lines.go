package external

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"time"

	"github.com/mlesim/mlesim/sim/fit"
)

// DefaultTimeout is how long an estimator may stay silent, unless told otherwise.
const DefaultTimeout = time.Minute

// AppendRequest appends the line, without its newline, that asks a program to
// fit d.
func AppendRequest(b []byte, id int, d fit.Data) []byte {
	b = strconv.AppendInt(append(b, `{"id":`...), int64(id), 10)
	b = strconv.AppendInt(append(b, `,"degree":`...), int64(d.Degree), 10)
	b = appendNumber(append(b, `,"level":`...), cmp.Or(d.Level, 0.95))
	b = appendList(b, "x", d.X)
	b = appendList(b, "y", d.Y)
	return append(b, '}')
}

// AppendReply appends the line, without its newline, with which a program
// reports e.
func AppendReply(b []byte, id int, e fit.Estimate) []byte {
	b = strconv.AppendInt(append(b, `{"id":`...), int64(id), 10)
	b = appendList(b, "w", e.W)
	if e.Beta != nil {
		b = appendNumber(append(b, `,"beta":`...), *e.Beta)
	}
	b = appendList(b, "se", e.SE)
	if e.DF != 0 {
		b = bytes.TrimSuffix(appendNumber(append(b, `,"df":`...), e.DF), []byte(".0"))
	}
	b = appendList(b, "lower", e.Lower)
	b = appendList(b, "upper", e.Upper)
	return append(b, '}')
}

func appendList(b []byte, key string, values []float64) []byte {
	if len(values) == 0 {
		return b
	}
	b = append(append(append(b, `,"`...), key...), `":[`...)
	for _, v := range values {
		b = append(appendNumber(b, v), ',')
	}
	b[len(b)-1] = ']'
	return b
}

// appendNumber gives whole numbers a decimal point. Python and R would read
// them as integers otherwise, whose powers overflow.
func appendNumber(b []byte, v float64) []byte {
	switch {
	case math.IsInf(v, 1):
		return append(b, "Infinity"...)
	case math.IsInf(v, -1):
		return append(b, "-Infinity"...)
	case v == math.Trunc(v) && math.Abs(v) < 1e15:
		return strconv.AppendFloat(b, v, 'f', 1, 64)
	}
	return strconv.AppendFloat(b, v, 'g', -1, 64)
}
