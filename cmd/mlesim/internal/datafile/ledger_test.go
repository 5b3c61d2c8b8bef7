package datafile

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// scanAll scans columns of a text, and returns the first one's numbers, the warnings and any error.
func scanAll(text string, o Options, columns ...Column) (values []float64, said string, err error) {
	o, warnings := from(text, o)
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	table, err := Open("-", names, o)
	if err != nil {
		return nil, warnings.String(), err
	}
	defer table.Close()
	err = table.Scan(columns, func(row *Row) error {
		values = append(values, row.Numbers[0])
		return nil
	})
	return values, warnings.String(), err
}

// A plantedFile is a text with the fate that each line should have.
type plantedFile struct {
	lines []string
	fates []fate
}

func (p *plantedFile) add(f fate, line string) {
	p.lines = append(p.lines, line)
	p.fates = append(p.fates, f)
}

func plantFile(random *rand.Rand, keepsMissing bool) (p plantedFile, o Options) {
	separator := []string{",", ";", "\t", "|"}[random.IntN(4)]
	join := func(cells ...string) string { return strings.Join(cells, separator) }
	number := func() string { return fmt.Sprintf("%.4f", 10+random.Float64()) }
	sometimes := func(f fate, line string) {
		if random.IntN(3) == 0 {
			p.add(f, line)
		}
	}
	sometimes(outsideLines, `"a quote that is never closed`)
	sometimes(outsideLines, join("1", "2", "3"))
	first := len(p.lines) + 1
	sometimes(fenceLine, "```")
	sometimes(aboveTable, "Results of May")
	sometimes(leadingComment, "# typed by hand")
	sometimes(blankLine, "")
	p.add(headerLine, join("x", "y", "note"))
	sometimes(unitsRow, join("s", "mg", ""))
	for range 2 + random.IntN(8) {
		p.add(usedRow, join(number(), number(), "ok"))
		sometimes(blankLine, "")
		sometimes(commentAmongData, "#"+join(number(), number(), ""))
		sometimes(incompleteRow, join("NA", number(), ""))
		sometimes(repeatedHeader, join("x", "y", "note"))
		if keepsMissing {
			sometimes(incompleteRow, join("", "", ""))
		} else {
			sometimes(blankLine, join("", "", ""))
		}
		p.add(usedRow, join(number(), number(), `"`))
		p.add(insideQuotes, join(number(), number(), `"`))
	}
	sometimes(fenceLine, "```")
	o.Lines = fmt.Sprintf("%d:%d", first, len(p.lines))
	return p, o
}

// The lines that are used, those that are named, and the blanks and comments are all the lines.
func TestEveryLineHasItsFate(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 1))
	for range 500 {
		keepsMissing := random.IntN(2) == 0
		planted, o := plantFile(random, keepsMissing)
		end := []string{"\n", "\r\n", "\r"}[random.IntN(3)]
		text := strings.Join(planted.lines, end) + end + "End of the readings"
		o, warnings := from(text, o)
		table, err := Open("-", []string{"x", "y"}, o)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		var visited, wantVisited []int
		got, err := table.scan([]Column{{}, {Optional: keepsMissing}}, []int{0, 1}, func(row *Row) error {
			visited = append(visited, row.Line)
			return nil
		})
		table.Close()
		var want [fateCount]lineList
		for i, f := range planted.fates {
			want[f].add(i + 1)
			if f == usedRow {
				wantVisited = append(wantVisited, i+1)
			}
		}
		if err != nil || got.lines != want || !slices.Equal(visited, wantVisited) {
			t.Fatalf("%q: got %v, %v; want %v", text, got.lines, err, want)
		}
		for _, list := range want[firstNamedFate:] {
			if list.count > 0 && !strings.Contains(warnings.String(), list.String()) {
				t.Fatalf("%q: the warnings do not name %v: %s", text, list, warnings)
			}
		}
	}
}

func TestALostLineStopsTheScan(t *testing.T) {
	o, _ := from(clean, Options{})
	table, err := Open("-", nil, o)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	all := table.records
	table.records = func(visit func(*record) error) error {
		return all(func(r *record) error {
			if r.line == 3 {
				return nil
			}
			return visit(r)
		})
	}
	err = table.Scan([]Column{{Name: "x"}}, func(*Row) error { return nil })
	if !strings.Contains(fmt.Sprint(err), "accounts for 3 of its 4 lines") {
		t.Errorf("got %v", err)
	}
}

func TestRowsOfMissingValues(t *testing.T) {
	for _, c := range []struct{ text, column, want, warning string }{
		{"b,se\n1,1\n,\n2,1\n", "b", "[1 NaN 2]", "1 row of empty cells as missing values (line 3)"},
		{"b\tse\n\t\n1\t1\n\t\n", "b", "[NaN 1 NaN]", "(lines 2, 4)"},
		{"b;se\n1;1\n\"\";\"\"\n\n2;1\n", "b", "[1 NaN 2]", "(line 3)"},
		{"b\n1\n\"\"\n2\n", "b", "[1 NaN 2]", "(line 3)"},
		{",\n1,1\n2,1\n", "1", "[NaN 1 2]", "(line 1)"},
		{"NA,NA\n1,1\n2,1\n", "1", "[NaN 1 2]", ""},
		{"a,NA,NA\nb,1,1\nc,2,1\n", "2", "[NaN 1 2]", ""},
		{"b,se\n1,1\n2,1\n,\n,\n", "b", "[1 2]", "2 rows of empty cells below the table (lines 4, 5)"},
		{"b\n1\n\n2\n\n", "b", "[1 2]", "1 blank line among the data (line 3)"},
		{"b se\n1 1\n \n2 1\n", "b", "[1 2]", "1 blank line among the data (line 3)"},
		{"b,se\n1,1\n\n2,1\n\n", "b", "[1 2]", ""},
		{book(t, [][]any{{"b", "se"}, {1, 1}, {}, {2, 1}, {}}), "b", "[1 NaN 2]", "(line 5)"},
	} {
		values, said, err := scanAll(c.text, Options{}, Column{Name: c.column, Optional: true})
		if err != nil || fmt.Sprint(values) != c.want || !warns(said, c.warning) {
			t.Errorf("%.40q: got %v, %v, warnings %q", c.text, values, err, said)
		}
	}
}

// warns reports whether the warnings hold want, or are none if want is "".
func warns(said, want string) bool {
	return strings.Contains(said, want) && (want != "" || said == "")
}

func TestChosenLines(t *testing.T) {
	const text = "\"Run 7\n9,9\nx,y\n1,2\n3,4\nEnd\nx,y\n5,6\n"
	sheet := book(t, [][]any{{"x", "y"}, {1, 2}, {}, {"x", "y"}, {5, 6}, {"End"}})
	for _, c := range []struct{ text, lines, want string }{
		{text, "3:5", "[1 3]"},
		{text, "7:", "[5]"},
		{text, "7:99", "[5]"},
		{clean + "End\n", ":3", "[0.5 1]"},
		{sheet, "6:7", "[5]"},
		{text, "", "--lines FROM:TO"},
		{text, "2:5", "--lines FROM:TO"},
		{text, "3:", "line 6 has 1 cell"},
		{text, "3:3", "correct --lines"},
		{text, "20:30", "no rows in lines 20:30"},
		{"x,y\n1,\"2\n\"\n", "1:2", "line 2 opens a quote"},
		{text, "5", "FROM:TO, counted from 1"},
		{text, "0:5", "FROM:TO, counted from 1"},
		{text, "5:3", "FROM:TO, counted from 1"},
	} {
		values, said, err := scanAll(c.text, Options{Lines: c.lines}, Column{Name: "x"})
		got := fmt.Sprint(values, said)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || err == nil && got != c.want {
			t.Errorf("lines %q: got %q, want %q", c.lines, got, c.want)
		}
	}
}

func TestAPositionIsNoHeader(t *testing.T) {
	for _, c := range []struct{ text, x, y, want, warning string }{
		{"A,3,2\nB,6,4.1\nC,9,5.9\n", "2", "3", "[3 6 9]", "line 1 was read as data"},
		{"A;7;8\nB;3;2\nC;9;5\n", "2", "3", "[7 3 9]", ""},
		{"2 1 a\n4 3 b\n", "1", "2", "[2 4]", "line 1 was read as data"},
		{"id,u,v\nB,3,2\nC,9,5\n", "2", "3", "[3 9]", ""},
		{"id,260,280\n1,3,2\n2,9,5\n", "2", "3", "[260 3 9]", "line 1 was read as data"},
		{"id,260,280\nB,3,2\nC,9,5\n", "260", "280", "[3 9]", ""},
		{"t,1,2\n7,3,2\n8,9,5\n", "2", "t", "[2 5]", `took "2" as the name of column 3`},
	} {
		values, said, err := scanAll(c.text, Options{}, Column{Name: c.x}, Column{Name: c.y})
		if err != nil || fmt.Sprint(values) != c.want || !warns(said, c.warning) {
			t.Errorf("%q: got %v, %v, warnings %q", c.text, values, err, said)
		}
	}
}

func TestThousandsOrDecimals(t *testing.T) {
	for _, c := range []struct{ text, decimal, want, warning string }{
		{"x\ty\n1\t1.200\n0\t950\n", "", "[1.2 950]", "could be 1200 or 1.2; give --decimal comma"},
		{"x;y\n0;950\n1;1,234\n", "", "[950 1.234]", "could be 1234 or 1.234; give --decimal point"},
		{"y\n-12.500\n40\n", "", "[-12.5 40]", "ambiguous"},
		{"x\ty\n1\t1.200\n0\t950\n", "comma", "[1200 950]", ""},
		{"x,y\n1,1.200\n0,950\n2,0.5\n", "", "[1.2 950 0.5]", ""},
		{"x,y\n1,1.200\n0,950\n2,1500\n", "", "[1.2 950 1500]", ""},
		{"x,y\n1,1.200\n0,0\n", "", "[1.2 0]", ""},
		{book(t, [][]any{{"x", "y"}, {1, 1.234}, {0, 950}}), "", "[1.234 950]", ""},
		{book(t, [][]any{{"x", "y"}, {1, 1.234}, {0, "1.234"}}), "comma", "[1.234 1234]", ""},
	} {
		values, said, err := scanAll(c.text, Options{Decimal: c.decimal}, Column{Name: "y"})
		if err != nil || fmt.Sprint(values) != c.want || !warns(said, c.warning) {
			t.Errorf("%.40q: got %v, %v, warnings %q", c.text, values, err, said)
		}
	}
}

func TestRowsThatSumUp(t *testing.T) {
	const (
		header = "g,x,y\n"
		above  = "a,1,3.07\na,2,5.16\na,4,7.07\n"
		below  = "b,5,8.74\nb,6,11.18\n"
	)
	for _, c := range []struct{ text, refusal, warning string }{
		{text: header + above + "Subtotal,7,15.30\n" + below, refusal: `line 5 is marked "Subtotal"`},
		{text: above + "a Total,7,15.3\n" + below, refusal: `line 4 is marked "a Total"`},
		{text: header + above + "ZWISCHENSUMME:,7,15.3\n" + below, refusal: "line 5"},
		{text: header + above + "小計,7,15.3\n" + below + "小計,11,19.92\n", refusal: "line 5"},
		{text: header + above + "Mean (n = 3),2.33,5.1\nSD,1.53,2\nMin,1,3.07\nMax,4,7.07\n", refusal: "line 5"},
		{text: header + above + below + "Итого,0,0\n", refusal: "line 7"},
		{text: header + "1,1,3.07\n2,2,5.16\nCyfanswm,3,8.23\n", refusal: `marked "Cyfanswm"`},
		{text: header + "Total,18,35.22\n" + above + below, warning: `line 2 is marked "Total"`},
		{text: header + above + "Cyfanswm,7,15.3\n" + below, warning: "total of rows above it was read as data (line 5)"},
		{text: header + above + below + ",18,35.22\n", warning: "(line 7)"},
		{text: header + above + below + "Cymedr,3.6,7.04\n", warning: "equals the mean of those above it"},
		{text: header + strings.Repeat("a,1.25,2.75\n", 5)},
		{text: header + above + below + "Max,6,11.18\n", warning: `marked "Max"`},
		{text: header + strings.Repeat("poor,1,2.5\ngood,3,1.5\naverage,5,7.5\n", 5)},
		{text: header + "a,0,0\na,1,2\na,2,4\na,3,6\n"},
		{text: header + above + "max speed,9,1\n" + below},
	} {
		for _, separator := range []string{",", ";", "\t"} {
			text := strings.ReplaceAll(c.text, ",", separator)
			_, said, err := scanAll(text, Options{}, Column{Name: "2"}, Column{Name: "3"})
			isRight := err == nil && warns(said, c.warning)
			if c.refusal != "" {
				isRight = strings.Contains(fmt.Sprint(err), c.refusal)
			}
			if !isRight {
				t.Errorf("%q: got %v, warnings %q", text, err, said)
			}
		}
	}
}

// A total effect is the sum of a direct and an indirect one, and is no total of rows.
func TestAShownLabelIsNoTotal(t *testing.T) {
	const text = "effect,b\ndirect,0.25\nindirect,0.5\ntotal,0.75\n"
	for _, shown := range []bool{true, false} {
		_, _, err := scanAll(text, Options{}, Column{Name: "b"}, Column{Name: "effect", Kind: Label, Shown: shown})
		if (err == nil) != shown {
			t.Errorf("shown is %v: got %v", shown, err)
		}
	}
}

// A warning that comes by chance must be rare enough to be worth reading.
func TestNoiseIsSeldomTakenForATotal(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 2))
	const files, rate = 1000, 0.01
	warned := 0
	for range files {
		text := "b\n"
		for range 30 {
			text += fmt.Sprintf("%.2f\n", random.NormFloat64())
		}
		_, said, err := scanAll(text, Options{}, Column{Name: "b"})
		if err != nil {
			t.Fatal(err)
		}
		warned += btoi(said != "")
	}
	if limit := files*rate + 3*math.Sqrt(files*rate); float64(warned) > limit {
		t.Errorf("%d of %d files of noise had a warning", warned, files)
	}
	t.Logf("%d of %d warned", warned, files)
}
