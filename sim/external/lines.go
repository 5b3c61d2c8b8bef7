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

// A Request asks for the fit of a polynomial in X, or of the columns of Matrix.
// Each field is the key of the protocol with the same name.
type Request struct {
	X      []float64
	Degree int
	// Matrix, if set, takes the place of X and Degree. It is a list of rows, and has
	// no constant column. Intercept says whether to fit a constant too.
	Matrix    [][]float64
	Intercept bool

	Y []float64
	// Weights make a row's variance β over its weight. A row of weight 0 does not count.
	Weights []float64
	// Cluster names the cluster of each row.
	Cluster []int
	// New holds rows to predict at.
	New [][]float64
	// Level is the confidence level of intervals.
	Level float64
}

// P returns the number of coefficients to fit.
func (r Request) P() int {
	switch {
	case len(r.Matrix) == 0:
		return r.Degree + 1
	case r.Intercept:
		return len(r.Matrix[0]) + 1
	}
	return len(r.Matrix[0])
}

// A Reply answers a Request. Only W is required.
type Reply struct {
	// W holds the coefficients, with any intercept first.
	W []float64
	// Beta is the variance of the noise, in a row of weight 1.
	Beta *float64
	// SE, Lower, Upper and PValues have a number for each coefficient. The p-values
	// are two-sided for 0: by t with DF degrees of freedom, or by z if DF is 0.
	SE, Lower, Upper, PValues []float64
	DF                        float64
	// Predicted is the mean at each row of New, and PredictedSE its standard error.
	// The limits are for a new observation of weight 1.
	Predicted, PredictedSE           []float64
	PredictionLower, PredictionUpper []float64
}

// AppendLine appends the request as a program reads it, without the newline.
func (r Request) AppendLine(b []byte, id int) []byte {
	b = strconv.AppendInt(append(b, `{"id":`...), int64(id), 10)
	if r.Matrix == nil {
		b = strconv.AppendInt(append(b, `,"degree":`...), int64(r.Degree), 10)
	} else {
		b = strconv.AppendBool(append(b, `,"intercept":`...), r.Intercept)
	}
	b = appendNumber(append(b, `,"level":`...), cmp.Or(r.Level, 0.95))
	b = appendList(b, "x", r.X)
	b = appendKeyed(b, "matrix", r.Matrix, appendRow)
	b = appendList(b, "y", r.Y)
	b = appendList(b, "weights", r.Weights)
	b = appendKeyed(b, "cluster", r.Cluster, appendWhole)
	b = appendKeyed(b, "new", r.New, appendRow)
	return append(b, '}')
}

// AppendLine appends the reply as a program writes it, without the newline.
func (r Reply) AppendLine(b []byte, id int) []byte {
	b = strconv.AppendInt(append(b, `{"id":`...), int64(id), 10)
	b = appendList(b, "w", r.W)
	if r.Beta != nil {
		b = appendNumber(append(b, `,"beta":`...), *r.Beta)
	}
	b = appendList(b, "se", r.SE)
	if r.DF != 0 {
		b = bytes.TrimSuffix(appendNumber(append(b, `,"df":`...), r.DF), []byte(".0"))
	}
	b = appendList(b, "lower", r.Lower)
	b = appendList(b, "upper", r.Upper)
	b = appendList(b, "p_values", r.PValues)
	b = appendList(b, "predicted", r.Predicted)
	b = appendList(b, "predicted_se", r.PredictedSE)
	b = appendList(b, "prediction_lower", r.PredictionLower)
	b = appendList(b, "prediction_upper", r.PredictionUpper)
	return append(b, '}')
}

// AppendRequest appends the line, without its newline, that asks a program to
// fit d.
func AppendRequest(b []byte, id int, d fit.Data) []byte {
	return Request{X: d.X, Y: d.Y, Degree: d.Degree, Level: d.Level}.AppendLine(b, id)
}

// AppendReply appends the line, without its newline, with which a program
// reports e.
func AppendReply(b []byte, id int, e fit.Estimate) []byte {
	return Reply{W: e.W, Beta: e.Beta, SE: e.SE, DF: e.DF, Lower: e.Lower, Upper: e.Upper}.AppendLine(b, id)
}

func appendList(b []byte, key string, values []float64) []byte {
	return appendKeyed(b, key, values, appendNumber)
}

// appendKeyed appends a key with its list, unless that is empty.
func appendKeyed[T any](b []byte, key string, items []T, appendItem func([]byte, T) []byte) []byte {
	if len(items) == 0 {
		return b
	}
	return appendItems(append(append(append(b, `,"`...), key...), `":`...), items, appendItem)
}

func appendItems[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = append(b, '[')
	for i, item := range items {
		b = appendItem(appendComma(b, i), item)
	}
	return append(b, ']')
}

func appendRow(b []byte, row []float64) []byte { return appendItems(b, row, appendNumber) }
func appendWhole(b []byte, v int) []byte       { return strconv.AppendInt(b, int64(v), 10) }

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
