package export

import (
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments"
)

// A field is one key of a row in JSON, and one column in CSV.
type field struct {
	name     string
	optional bool
	value    reflect.Value
}

// fieldsOf returns a view of each field of *row, named by its tag. To copy each
// row of a large study there and read the views is many times faster than
// encoding/json, and cannot fall behind the type.
func fieldsOf(row *experiments.Row) []field {
	var fields []field
	for f, value := range reflect.ValueOf(row).Elem().Fields() {
		if name, option, _ := strings.Cut(f.Tag.Get("json"), ","); f.IsExported() && name != "-" {
			fields = append(fields, field{name, option != "", value})
		}
	}
	return fields
}

func (f field) omitted() bool { return f.optional && f.value.IsZero() }

// appendScalar spells a field that is a number or a truth value, with null for
// a number that is undefined. It reports whether the field is one.
func (f field) appendScalar(out []byte, null string) ([]byte, bool) {
	switch v := f.value; {
	case v.CanInt():
		return strconv.AppendInt(out, v.Int(), 10), true
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(out, v.Bool()), true
	case !v.CanFloat():
		return out, false
	}
	v, notation := f.value.Float(), byte('f')
	if !experiments.Number(v).Defined() {
		return append(out, null...), true
	}
	if size := math.Abs(v); size != 0 && size < 1e-6 || size >= 1e21 {
		notation = 'e'
	}
	return strconv.AppendFloat(out, v, notation, -1, 64), true
}
