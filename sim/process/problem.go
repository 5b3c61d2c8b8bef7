package process

import (
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/trial"
)

// Problem returns what the built-in estimators make of a trial's data: the model,
// and the rows that count, which may share the memory of d. Their Model is the
// mean, or a law's first argument.
func (s *Source) Problem(d trial.Data) (*model.Model, fit.Data, error) {
	if err := s.checkModel(); err != nil {
		return nil, fit.Data{}, err
	}
	f, err := s.fittingFor(d.Names)
	if err != nil {
		return nil, fit.Data{}, err
	}
	picker := newRowPicker(f, d.Names, "")
	if err := picker.pick(d.Columns); err != nil {
		return nil, fit.Data{}, err
	}
	rows, err := picker.data()
	rows.Model, rows.Start, rows.Level = f.mean, f.start, d.Level
	return f.Model, rows, err
}
