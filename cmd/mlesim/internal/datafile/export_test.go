package datafile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments/result"
)

// certificate has the shape of NIST's files: prose that mentions x and y, tables
// of its own, and a label before the header.
const certificate = `Reference set
Model:   2 Parameters (b1 and b2)
         y = b1 * x + b2 + e

        Start 1     Start 2    Parameter   Standard Deviation
  b1 =   300         150       2.38E+02    2.7E+00
  b2 =     0.001       0.003   5.50E-04    7.2E-06

     R-Squared   0.99
Residual      9      836424.05   92936.00
         3 Observations

Data:   y        x
      1.25E0     0.5E0
     -2.5E0      1.0E0
   1234.5E0   1500.0E0
`

func TestTheTableBetweenPreambleAndFooter(t *testing.T) {
	rows := clean[4:]
	tabs := strings.ReplaceAll(rows, ",", "\t")
	for _, c := range []struct {
		name, text  string
		first, last int
	}{
		{"certificate", certificate, 13, 16},
		{"end mark", clean + "End of readings\n", 1, 4},
		{"a count below", clean + "\n3 points read\n", 1, 4},
		{"rule", clean + "-----\nOperator: lab\n", 1, 4},
		{"settings below", "t,c\n" + rows + "\nTemperature,25\nOperator,lab\n# done\n", 1, 4},
		{"statistics below", clean + ",\nMean,411.1\nSD,713\n", 1, 4},
		{"marks, no header", "Export\nScans: 5\n>>>Start<<<\n" + tabs + ">>>Finish<<<\n", 4, 6},
		{"settings, a mark, no header", "TITLE\tdemo\nYUNITS\tABS\nNPOINTS\t3\nXYDATA\n" + tabs + "\n[Comments]\nUser\tlab\n", 5, 7},
		{"settings, a gap, no header", "Gain,5\nScans,3\n\n" + rows, 4, 6},
		{"settings, a rule, no header", "Gain,5\n-----\n" + rows, 3, 5},
		{"a number for a title", "600\ndose,rate\n" + rows, 2, 5},
		{"names in a title", "y vs x\ndose rate\n" + strings.ReplaceAll(rows, ",", " "), 2, 5},
		{"names in the preamble", "Columns,x,y\nScans,3\n" + clean, 3, 6},
		{"rule under the header", "Run 7\nx   y\n--------\n" + strings.ReplaceAll(rows, ",", " ") + "--------\n", 2, 6},
		{"row names", "     x      y\n1  0.5   1.25\n2  1   -2.5\n3 1500 1234.5\nDone\n", 1, 4},
		{"workbook", book(t, [][]any{{"Reader", 7}, {}, {"x", "y"}, {0.5, 1.25}, {1, -2.5}, {1500, 1234.5}, {}, {"Gain", 5}}), 5, 8},
	} {
		o, warnings := from(c.text, Options{})
		d, err := o.ReadXY("-", nil, "")
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		said := fmt.Sprintf("read the table on lines %d to %d", c.first, c.last)
		if !slices.Equal(d.X[0], wantX) || !slices.Equal(d.Y, wantY) || !strings.Contains(warnings.String(), said) ||
			d.Origin.FirstLine != c.first || d.Origin.LastLine != c.last {
			t.Errorf("%s: got %+v from %+v, and %s", c.name, d, d.Origin, warnings)
		}
	}
}

func TestWhatIsNotOneTable(t *testing.T) {
	const across = "Device: demo\nCycle,1,2,3,4\nTime,0,60,120,180\nA1,0.3,0.4,0.5,0.7\n"
	for _, c := range []struct{ text, x, y, want string }{
		{text: clean + "\nu,v\n1,2\n", want: "more than one table, or a note among its rows: \"u v\" on line 6"},
		{text: clean + "\nPlate 2\nu,v,w\n1,2,3\n", want: "as in --lines 1:4"},
		{text: clean + "\nLamp changed\n7,8\n", want: "more rows follow from line 7"},
		{text: clean + "Lamp changed\n7,8\n", want: "line 5 has 1 cell"},
		{text: "u,v\n1,2\n\n" + clean, want: "more than one table"},
		{text: clean + "seven,8\n", want: `"seven" is not a number`},
		{text: clean + "7\n", want: "line 5 has 1 cell"},
		{text: clean + "\n<0.1,<0.1\n", want: "a limit"},
		{text: "id,x,y\na,1,2\nb,3,4\nc,lost,lost\n", want: `"lost" is not a number`},
		{text: "u,v\nwarming up\n1,2\n3,4\n", want: "line 2 has 1 cell"},
		{text: across, x: "Time", y: "A1", want: `"Time" names a row`},
		{text: across, want: "transpose"},
		{text: "1,2,3,4\n5,6,7,8\n", want: "transpose"},
	} {
		o, _ := from(c.text, Options{})
		if _, err := o.ReadXY("-", split(c.x), c.y); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
	for _, text := range []string{"ols,1,2,3\n", "ols,1,2,3\niv,4,5,6\n"} {
		if _, _, err := scanAll(text, Options{}, Column{Name: "ols"}); !strings.Contains(fmt.Sprint(err), "transpose") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAGapAboveAFooterIsNoFailedFit(t *testing.T) {
	values, _, err := scanAll("b,se\n1,1\n,\n2,1\n,\nSeed,7\n,\n", Options{}, Column{Name: "b", Optional: true})
	if err != nil || fmt.Sprint(values) != "[1 NaN 2]" {
		t.Errorf("got %v, %v", values, err)
	}
}

func TestTimesAsX(t *testing.T) {
	for _, c := range []struct{ cells, want, unit, warning string }{
		{cells: "0:00:35|0:10:35.5|26:00:00", want: "[35 635.5 93600]", unit: "seconds since 0:00:00"},
		{cells: "11:30 AM|12:15 PM|1:00 pm", want: "[690 735 780]", unit: "minutes since 0:00 if it is h:mm, or seconds if it is m:ss"},
		{cells: "2024-03-01|2024-02-28 12:00|NA|2024/3/2", want: "[2 0.5 3]", unit: "days since 2024-02-28"},
		{cells: "2024-03-31T01:00:00+01:00|2024-03-31T08:00:00+0200|2024-04-01T00:00Z", want: "[0 0.25 1]", unit: "days since 2024-03-31 UTC"},
		{cells: "1969-12-31 18:00|1970-01-02", want: "[0.75 2]", unit: "days since 1969-12-31"},
		{cells: "23:50:00|0:10:00", want: "[85800 600]", unit: "seconds since 0:00:00", warning: `line 4, column 1 ("t"): the time falls back`},
		{cells: "01/02/2024|02/02/2024", want: "it could be 1 February or 2 January; write dates with the year first"},
		{cells: "25.01.2024 10:00|26.01.2024 10:00", want: "year first"},
		{cells: "2 Jan 2024|3-Feb-24", want: "month in words"},
		{cells: "hh:mm:ss|0:00:01|0:00:02", want: `"hh:mm:ss" is not a number`},
		{cells: "0:30|1:00:00", want: "write them all alike"},
		{cells: "0:30|0:40|45", want: "write them all alike"},
		{cells: "2024-03-01 10:00|2024-03-01 11:00Z", want: "write them all alike"},
		{cells: "2023-02-28|2023-02-29", want: "is not a number"},
		{cells: "0:59|0:60", want: "is not a number"},
	} {
		o, warnings := from("Gain,5\nt,y\n"+strings.ReplaceAll(c.cells, "|", ",2.5\n")+",1\n", Options{})
		d, err := o.ReadXY("-", nil, "")
		if c.unit == "" {
			if !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("%s: got %v", c.cells, err)
			}
			continue
		}
		if err != nil || fmt.Sprint(d.X[0]) != c.want || !slices.Equal(d.Origin.Units, []result.Unit{{Column: "t", Unit: c.unit}}) ||
			!strings.Contains(warnings.String(), c.warning) || c.warning == "" && strings.Contains(warnings.String(), "falls") {
			t.Errorf("%s: got %+v, %v, and %s", c.cells, d, err, warnings)
		}
	}
}

func TestDatesShareAnOrigin(t *testing.T) {
	o, _ := from("start,end\n2024-01-02,2024-01-09\n2024-01-01,2024-02-01\n", Options{})
	data, err := o.ReadAll("-")
	if got := fmt.Sprint(data.Columns); err != nil || got != "[[1 0] [8 31]]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAMissingDateMovesNoOrigin(t *testing.T) {
	o, _ := from("x,y\nNA,1\n2024-01-03,2\n2024-01-02 06:00,3\n", Options{})
	table, err := o.OpenWhole("-", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	frame, err := table.Load(Choice{KeepMissing: true}, 0)
	if err != nil || fmt.Sprint(frame.X[0].Values) != "[NaN 1 0.25]" {
		t.Errorf("got %+v, %v", frame, err)
	}
}

func TestAMeanUnderAnyWord(t *testing.T) {
	const a, b = "g,x,y\na,1,3.07\na,2,5.16\na,4,7.07\n", "b,5,8.74\nb,6,11.18\n"
	for text, want := range map[string]string{
		a + "Cymedr,2.33,5.1\n" + b:                        `line 5 is marked "Cymedr", equals`,
		a + "Cymedr,2.33,5.1\n" + b + "Cymedr,5.5,9.96\n":  "like 1 later row",
		a + b + "Cyfanswm,11,19.92\nc,7,12.5\n":            `line 7 is marked "Cyfanswm", equals`,
		a + "b,2.33,5.1\n" + b:                             "",
		a + "control,2.33,6.2\n" + b + "standard,1,1.25\n": "",
	} {
		if _, said, err := scanAll(text, Options{}, Column{Name: "x"}, Column{Name: "y"}); err != nil || !warns(said, want) {
			t.Errorf("%q: got %v, warnings %q", text, err, said)
		}
	}
	random := rand.New(rand.NewPCG(17, 1))
	text := "g,b\n"
	for range 5000 {
		text += fmt.Sprintf("%c,%.1f\n", 'a'+random.IntN(3), random.NormFloat64())
	}
	if _, said, _ := scanAll(text, Options{}, Column{Name: "b"}); strings.Contains(said, "group above") {
		t.Errorf("shuffled groups drew %q", said)
	}
}

func TestAColumnOfOnlyOpenNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"x\ty\n1\t1.200\n2\t2.400\n":   "could be 1200 or 1.2",
		"x;y\n1;1,200\n2;2,400\n":      "could be 1200 or 1.2",
		"y\n1.200\n2.400\n":            "could be 1200 or 1.2",
		"x\ty\n0.5\t1.200\n2\t2.400\n": "",
		"x,y\n1,1.200\n2,2.400\n":      "",
	} {
		values, said, err := scanAll(text, Options{}, Column{Name: "y"})
		if err != nil || fmt.Sprint(values) != "[1.2 2.4]" || !warns(said, want) {
			t.Errorf("%q: got %v, %v, warnings %q", text, values, err, said)
		}
	}
}
