package datafile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments/result"
)

func TestLoadOfAChoice(t *testing.T) {
	const wells = "well,dose,a,b,sd\nA1,1,2,3,0.1\n\nB1,4,NA,6,0.2\nA1,7,8,9,0.3\n"
	for _, c := range []struct {
		text   string
		choice Choice
		want   string
	}{
		{wells, Choice{Y: []string{"a", "b"}, Aside: []string{"5"}, Labels: []string{"well"}, KeepMissing: true},
			"dose[1 4 7] a[2 NaN 8] b[3 6 9] sd[0.1 0.2 0.3] [A1 B1][0 1 0] lines[2 4 5] dropped 0"},
		{wells, Choice{X: []string{"dose"}, Y: []string{"a"}, Also: []string{"dose"}},
			"dose[1 7] a[2 8] dose[1 7] lines[2 5] dropped 1"},
		{"u,v,z\n1,2,3\n", Choice{X: []string{"z", "u"}}, "z[3] u[1] v[2] lines[2] dropped 0"},
		{"name,size\nk,3\nl,4\n", Choice{NoX: true}, "size[3 4] lines[2 3] dropped 0"},
		{"3\n4\n", Choice{OptionalX: true}, "y[3 4] lines[1 2] dropped 0"},
		{"u,v\n3,4\n", Choice{OptionalX: true}, "u[3] v[4] lines[2] dropped 0"},
		{wells, Choice{NoX: true}, "choose with --y-col"},
		{wells, Choice{X: []string{"dose"}, Y: []string{"a", "3"}}, `"a" is chosen twice`},
	} {
		table, err := Options{Stdin: strings.NewReader(c.text)}.OpenWhole("-", nil)
		if err != nil {
			t.Fatal(err)
		}
		f, err := table.Load(c.choice, 0)
		table.Close()
		got := fmt.Sprint(err)
		if err == nil {
			got = describeFrame(f)
		}
		if err == nil && got != c.want || !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s, want %s", c.choice, got, c.want)
		}
	}
}

func describeFrame(f *Frame) (text string) {
	for _, columns := range [][]Numbers{f.X, f.Y, f.Aside, f.Also} {
		for _, c := range columns {
			text += fmt.Sprintf("%s%v ", c.Name, c.Values)
		}
	}
	for _, l := range f.Labels {
		text += fmt.Sprintf("%v%v ", l.Levels, l.Codes)
	}
	return text + fmt.Sprintf("lines%v dropped %d", f.Lines, f.Dropped)
}

// Data is a Frame with one y, in the form that most tests of the reader ask about.
type Data struct {
	XNames  []string
	YName   string
	X       [][]float64
	Y       []float64
	Dropped int
	Origin  *result.Origin
}

// ReadXY loads x and y as a fit of a polynomial does.
func (o Options) ReadXY(path string, xColumns []string, yColumn string) (*Data, error) {
	c := Choice{X: xColumns}
	if yColumn != "" {
		c.Y = []string{yColumn}
	}
	t, err := o.OpenWhole(path, slices.Concat(c.X, c.Y))
	if err != nil {
		return nil, err
	}
	defer t.Close()
	f, err := t.Load(c, 0)
	if err != nil {
		return nil, err
	}
	d := &Data{YName: f.Y[0].Name, Y: f.Y[0].Values, Dropped: f.Dropped, Origin: f.Origin}
	for _, x := range f.X {
		d.XNames, d.X = append(d.XNames, x.Name), append(d.X, x.Values)
	}
	return d, nil
}
