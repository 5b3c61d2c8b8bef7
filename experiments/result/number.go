package result

import (
	"encoding/json"
	"math"
	"strconv"
)

// A Number is a figure that may be undefined: NaN in Go, and null in JSON.
type Number float64

// Defined reports whether the number is finite.
func (n Number) Defined() bool { return n-n == 0 }

var undefined = Number(math.NaN())

// MarshalJSON writes null for a number that is not defined.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Defined() {
		return []byte("null"), nil
	}
	if size := math.Abs(float64(n)); size != 0 && size < 1e-6 || size >= 1e21 {
		return json.Marshal(float64(n)) // it has its own way with exponents
	}
	return strconv.AppendFloat(make([]byte, 0, 24), float64(n), 'f', -1, 64), nil
}

// UnmarshalJSON reads null as NaN.
func (n *Number) UnmarshalJSON(data []byte) error {
	if v, err := strconv.ParseFloat(string(data), 64); err == nil {
		*n = Number(v)
		return nil
	}
	*n = undefined
	return json.Unmarshal(data, (*float64)(n))
}
