package datafile

import (
	"fmt"

	"github.com/mlesim/mlesim/sim/trial"
)

// ReadAll loads every numeric column, under its name. A lone one without a name is x.
func (o Options) ReadAll(path string) (data trial.Data, err error) {
	t, err := open(path, nil, maxBytes, o)
	if err != nil {
		return data, err
	}
	defer t.Close()
	var at []int
	for _, j := range t.columns {
		switch {
		case !t.numeric[j]:
			t.warnf("left out %s, which does not hold numbers", t.mention(j))
		case t.names != nil && t.names[j] != "":
			at, data.Names = append(at, j), append(data.Names, t.names[j])
		case len(t.columns) == 1:
			at, data.Names = append(at, j), append(data.Names, "x")
		default:
			return data, fmt.Errorf("%s: column %d has no name for the data lines to use; add a header", t.name, j+1)
		}
	}
	if len(at) == 0 {
		return data, fmt.Errorf("%s: no column holds numbers; %s", t.name, t.describe())
	}
	data.Columns, _, err = t.load(at)
	return data, err
}
