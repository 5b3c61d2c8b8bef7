package studyfile

import (
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
)

// readExpectations returns the [[expect]] tables.
func (f *file) readExpectations() (all []experiments.Expectation, err error) {
	for _, t := range f.expectations {
		var x experiments.Expectation
		keys := expectationKeys(&x)
		for _, e := range t.entries {
			key := keys.Find(e.key)
			if key == nil {
				return nil, f.unknown(e, keys.Names())
			}
			if err := f.set(key, e); err != nil {
				return nil, err
			}
		}
		bounds := slices.DeleteFunc([]string{x.Value, x.AtLeast, x.AtMost}, func(s string) bool { return s == "" })
		if x.Estimator == "" || x.Target == "" || x.Measure == "" || len(bounds) != 1 {
			return nil, f.errorf(t.line, "an [[expect]] needs an estimator, a target, a measure, "+
				"and one of value, at-least and at-most")
		}
		all = append(all, x)
	}
	return all, nil
}

func expectationKeys(x *experiments.Expectation) setting.Keys {
	where := setting.Each((*[]experiments.Setting)(&x.Where), parseSetting)
	where.Form = setting.Named
	return setting.Keys{
		{Name: "estimator", Value: setting.Text(&x.Estimator)},
		{Name: "target", Value: setting.Text(&x.Target)},
		{Name: "measure", Value: setting.Text(&x.Measure)},
		{Name: "where", Value: where},
		{Name: "value", Value: setting.Text(&x.Value)},
		{Name: "at-least", Value: setting.Text(&x.AtLeast)},
		{Name: "at-most", Value: setting.Text(&x.AtMost)},
		{Name: "mcse", Value: setting.One(&x.MCSE, setting.Number)},
		{Name: "tolerance", Value: setting.One(&x.Tolerance, setting.Number)},
	}
}

// parseSetting reads one setting of a scenario's label.
func parseSetting(text string) (experiments.Setting, error) {
	d, err := parseDefinition(text)
	if number, notNumber := setting.Number(d.Formula); notNumber == nil {
		return experiments.NumberSetting(d.Name, number), err
	}
	return experiments.Setting{Name: d.Name, Value: d.Formula}, err
}
