package fittask

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/suggest"
)

// values are those of some parameters: all with names, or all without and in order.
type values []value

type value struct {
	name   string
	number float64
}

func valuesOf(parse func(string) (float64, error)) func(string) (values, error) {
	item := func(text string) (v value, err error) {
		at := strings.LastIndex(text, "=")
		if at >= 0 {
			v.name = strings.Trim(text[:at], " `")
		}
		if at >= 0 && v.name == "" {
			return v, fmt.Errorf("%q is not NAME=VALUE: write it like b=0.5", text)
		}
		v.number, err = parse(strings.TrimSpace(text[at+1:]))
		return v, err
	}
	return func(text string) (values, error) {
		list, err := setting.ListOf(item)(text)
		isUnlikeFirst := func(v value) bool { return (v.name == "") != (list[0].name == "") }
		if err == nil && slices.ContainsFunc(list, isUnlikeFirst) {
			return nil, fmt.Errorf("%q names only some of its values: name all, as in a=1,b=2, or none", text)
		}
		return list, err
	}
}

// bound reads a number, which may be infinite.
func bound(text string) (float64, error) {
	switch strings.ToLower(strings.Replace(text, "−", "-", 1)) {
	case "inf", "+inf":
		return math.Inf(1), nil
	case "-inf":
		return math.Inf(-1), nil
	}
	return setting.Number(text)
}

// inOrder returns one for each parameter, which is rest for those that have none.
func (list values) inOrder(flag string, parameters []string, rest float64) ([]float64, error) {
	all := slices.Repeat([]float64{rest}, len(parameters))
	for k, v := range list {
		j := slices.Index(parameters, v.name)
		switch {
		case v.name == "" && len(list) != len(parameters):
			return nil, fmt.Errorf("--%s needs one value for each of %s: %d, not %d; or name those that you give, "+
				"as in %s=1", flag, strings.Join(parameters, ", "), len(parameters), len(list), parameters[0])
		case v.name == "":
			j = k
		case j < 0:
			return nil, fmt.Errorf("--%s: %w", flag, suggest.Unknown("parameter", v.name, parameters))
		case slices.ContainsFunc(list[:k], func(other value) bool { return other.name == v.name }):
			return nil, fmt.Errorf("--%s names %s twice: give it one value", flag, v.name)
		}
		all[j] = v.number
	}
	return all, nil
}

// setStartAndBounds puts those that were given in the shared task.
func (f *Flags) setStartAndBounds(parameters []string) (err error) {
	d := &f.Shared.Data
	if len(parameters) == 0 {
		return nil // the fit says that there is nothing to fit
	}
	if len(f.start) > 0 {
		d.Start, err = f.start.inOrder("start", parameters, math.NaN())
	}
	if err != nil || len(f.lower)+len(f.upper) == 0 {
		return err
	}
	d.Lower, err = f.lower.inOrder("lower", parameters, math.Inf(-1))
	if err != nil {
		return err
	}
	d.Upper, err = f.upper.inOrder("upper", parameters, math.Inf(1))
	if slices.Max(d.Lower) == math.Inf(-1) && err == nil && slices.Min(d.Upper) == math.Inf(1) {
		d.Lower, d.Upper = nil, nil
	}
	return err
}
