package datafile

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

// Every readable form below spells this table.
var wantX, wantY = []float64{0.5, 1, 1500}, []float64{1.25, -2.5, 1234.5}

const clean = "x,y\n0.5,1.25\n1,-2.5\n1500,1234.5\n"

func encode(e encoding.Encoding, text string) string {
	encoded, err := e.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

// from returns options that read text as standard input, and the warnings so far.
func from(text string, o Options) (Options, *strings.Builder) {
	warnings := new(strings.Builder)
	o.Stdin, o.hasFlags = strings.NewReader(text), true
	o.Warn = func(message string) {
		if !strings.Contains(message, "by position") { // which has a test of its own
			fmt.Fprintln(warnings, message)
		}
	}
	return o, warnings
}

func split(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ",")
}

func TestFormsOfOneTable(t *testing.T) {
	for _, c := range []struct{ name, text, x, y, decimal, encoding, warning string }{
		{name: "clean", text: clean},
		{name: "CRLF", text: strings.ReplaceAll(clean, "\n", "\r\n")},
		{name: "CR", text: strings.ReplaceAll(clean, "\n", "\r")},
		{name: "blank rows, no last line end", text: "\nx,y\n0.5,1.25\n  \n,\n1,-2.5\n1500,1234.5"},
		{name: "DOS end of file", text: clean + "\x1a"},
		{name: "BOM before quotes", text: "\ufeff\"x\",\"y\"\n\"0.5\", \"1.25\"\n1,-2.5\n1500,1234.5\n"},
		{name: "UTF-16", text: encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.ReplaceAll(clean, ",", "\t"))},
		{name: "UTF-16 without BOM", text: encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), clean), warning: "utf-16be"},
		{name: "Windows-1252", text: encode(charmap.Windows1252, "durée,Größe"+clean[3:]), x: "DURÉE", y: "größe", warning: "windows-1252"},
		{name: "Windows-1252 that is valid Shift-JIS", text: encode(charmap.Windows1252, "période,it’s"+clean[3:]), warning: "windows-1252"},
		{name: "Shift-JIS", text: encode(japanese.ShiftJIS, "サンプルの温度,これはセンサーの値です"+clean[3:]), warning: "shift_jis"},
		{name: "too little Shift-JIS to tell", text: encode(japanese.ShiftJIS, "時間,濃度"+clean[3:]), warning: "give --encoding"},
		{name: "Shift-JIS by name", text: encode(japanese.ShiftJIS, "ｼﾞｶﾝ,y"+clean[3:]), x: "ジカン", warning: "shift_jis"},
		{name: "decomposed accent", text: "dure\u0301e,y" + clean[3:], x: "durée"},
		{name: "case, padding, order", text: " Y , X \n1.25, 0.5\n-2.5, 1\n1234.5, 1500\n"},
		{name: "y named, x the other", text: "y,t\n1.25,0.5\n-2.5,1\n1234.5,1500\n"},
		{name: "x named, y the other", text: "v,x\n1.25,0.5\n-2.5,1\n1234.5,1500\n"},
		{name: "other names", text: "Dose (mg),Mean effect" + clean[3:]},
		{name: "no header", text: clean[4:]},
		{name: "by position", text: "7,1.25,0.5\n8,-2.5,1\n9,1234.5,1500\n", x: "3", y: "2"},
		{name: "spaces", text: "  x    y\n 0.5 \t 1.25\n1 -2.5  \n1500 1234.5\n"},
		{name: "aligned with tabs", text: "x\t\ty\n0.5\t\t1.25\n1\t\t-2.5\n1500\t1234.5\n"},
		{name: "tabs with an empty column", text: "x\tz\ty\n0.5\t\t1.25\n1\t\t-2.5\n1500\t\t1234.5\n"},
		{name: "decimal commas", text: "a;b\n0,5;1,25\n1;-2,5\n1500;1234,5\n"},
		{name: "decimal commas, no header", text: "0,5;1,25\n1;-2,5\n1500;1234,5\n"},
		{name: "decimal commas and spaces", text: "0,5 1,25\n1 -2,5\n1500 1234,5\n"},
		{name: "decimal commas in quotes", text: "x,y\n\"0,5\",\"1,25\"\n1,\"-2,5\"\n1500,\"1234,5\"\n"},
		{name: "three decimals", text: "x;y\n0,500;1,250\n1,000;-2,500\n1500;1234,500\n"},
		{name: "clear thousands", text: "x;y\n0,5;1,25\n1;-2,5\n1\u00a0500;1.234,5\n"},
		{name: "thousands points, told", text: "x;y\n0,5;1,25\n1;-2,5\n1.500;1.234,5\n", decimal: "comma"},
		{name: "thousands commas, told", text: "x,y\n0.5,1.25\n1,-2.5\n\"1,500\",\"1,234.5\"\n", decimal: "point"},
		{name: "typography", text: "x,y\n.5,+125e-2\n１,−2.5\n1.5D+03,1234.5\n"},
		{name: "title", text: "Trial of 3 doses, May\n\n" + clean, warning: "skipped 1 line"},
		{name: "title, other names", text: "Report,\nTemperature,25\n,\na,b" + clean[3:], warning: "skipped 2 lines"},
		{name: "title with quotes", text: "\"Assay 12\", May\n" + strings.ReplaceAll(clean, ",", " "), warning: "skipped 1 line"},
		{name: "title, no header", text: "Results of run 7\n" + clean[4:], warning: "skipped 1 line"},
		{name: "comments", text: "# it's \"new\n# x and y\nx,y\n0.5,1.25\n#9,9\n1,-2.5\n1500,1234.5\n", warning: "1 comment"},
		{name: "header in a comment", text: "# y x\n1.25 0.5\n-2.5 1\n1234.5 1500\n"},
		{name: "column named #", text: "#,x,y\n1,0.5,1.25\n2,1,-2.5\n3,1500,1234.5\n"},
		{name: "units", text: "x,y\n1/s,mg" + clean[3:], warning: "row of units"},
		{name: "units, other names", text: "t,c\ns,mg" + clean[3:], warning: "row of units"},
		{name: "sep line and fence", text: "```csv\nsep=,\n" + clean + "```\n", warning: "skipped 1 line"},
		{name: "Markdown", text: "| x | y |\n|---|---|\n| 0.5 | 1.25 |\n| 1 | -2.5 |\n| 1500 | 1234.5 |\n", warning: "line 2"},
		{name: "write.csv", text: "\"\",\"a\",\"b\"\n\"1\",0.5,1.25\n\"2\",1,-2.5\n\"3\",1500,1234.5\n"},
		{name: "write.table", text: "\"a\" \"b\"\n\"1\" 0.5 1.25\n\"5\" 1 -2.5\n\"3\" 1500 1234.5\n"},
		{name: "printed data frame", text: "     x      y\n1  0.5   1.25\n2  1   -2.5\n3 1500 1234.5\n", warning: "row names"},
		{name: "trailing separators", text: "a,b,\n0.5,1.25,\n1,-2.5,\n1500,1234.5,\n"},
		{name: "trailing separators, not in the header", text: "a,b\n0.5,1.25,\n1,-2.5,\n1500,1234.5,\n"},
		{name: "remarks", text: "x,y,note\n0.5,1.25,\"a, \"\"b\"\"\nc\"\n1,-2.5\n1500,1234.5,5\" pipe\n", warning: "a quote is open there (line 3)"},
		{name: "a stray quote beside a quoted separator", text: "id,x,y,note\n\"a, \"\"b\"\"\",0.5,1.25,5\" pipe\nc,1,-2.5,\n6\" d,1500,1234.5,\"e, f\"\n"},
		{name: "UTF-16 without BOM, by name", text: encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "時間,濃度"+clean[3:]), encoding: "utf-16le", x: "時間"},
		{name: "fences", text: "```\n" + clean + "```\n", warning: "2 Markdown fences (lines 1, 6)"},
		{name: "padding around quotes", text: "id ,x,y\n\"a, b\"  ,0.5,\"1.25\" \n \"c\",1,-2.5\n\"d\" e,\"1500\",1234.5\n"},
		{name: "padded quotes and tabs", text: "id\tz\tx\ty\n \"a\tb\" \t\t0.5\t1.25\nc\t\t1\t-2.5\nd\t\t1500\t1234.5\n"},
		{name: "quotes, tabs and spaces", text: "id x y\n\"a b\"\t 0.5  1.25 \nc 1 -2.5\nd 1\u00a0500 1234.5\n"},
		{name: "missing", text: clean + "2,\nNA,3\n4,n/a\n#N/A,1\n5,.\n6,nan\n", warning: "left out 6 of 9 rows for an empty or NA cell (lines 5, 6, 7, 8, 9, ...)"},
		{name: "mean as a category", text: "kind,x,y\nmean,0.5,1.25\nmode,1,-2.5\nmean,1500,1234.5\n"},
		{name: "names with units", text: "Y (mg),X (s)\n1.25,0.5\n-2.5,1\n1234.5,1500\n"},
		{name: "groups above names", text: "Out,In\ny,dose\n1.25,0.5\n-2.5,1\n1234.5,1500\n", warning: "skipped 1 line"},
		{name: "remarks after values", text: "% by hand\n0.5 1.25 # low\n1 -2.5\n1500 1234.5\n", warning: "1 remark after a # (line 2)"},
		{name: "pandas index", text: "Unnamed: 0,a,b\n0,0.5,1.25\n1,1,-2.5\n2,1500,1234.5\n"},
		{name: "joined files", text: "x,y\n0.5,1.25\nx,y\n1,-2.5\n1500,1234.5\n", warning: "1 repeat of the header"},
	} {
		t.Run(c.name, func(t *testing.T) {
			o, warnings := from(c.text, Options{Decimal: c.decimal, Encoding: c.encoding})
			d, err := o.ReadXY("-", split(c.x), c.y)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(d.X[0], wantX) || !slices.Equal(d.Y, wantY) {
				t.Errorf("read x = %v, y = %v", d.X[0], d.Y)
			}
			if got := warnings.String(); !strings.Contains(got, c.warning) || c.warning == "" && got != "" {
				t.Errorf("warned %q, want %q", got, c.warning)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	manyRows := "x\ty\n" + strings.Repeat("1\t1.234\n", 2*sampleRecords)
	for _, c := range []struct{ text, x, want string }{
		{text: "", want: "no rows"},
		{text: "x,y\n", want: "no rows of data"},
		{text: "x,y\n1,\n2,NA\n", want: "no row is complete"},
		{text: "x,y\nabout 1,2\n3,4\n5,6\n", want: `line 2, column 1 ("x"): "about 1" is not a number`},
		{text: "a,b\nabout 1,2\n3,4\n5,6\n", want: `line 2, column 1 ("a")`},
		{text: "about 1,2\n3,4\n5,6\n", want: `line 1, column 1: "about 1"`},
		{text: "x,y\n1,2\nfoo,bar\n5,6\n", want: "line 3, column 1"},
		{text: "x,y\r\n1,\"2\r\n\"\r\n5,0x1p2\r\n", want: "line 4, column 2"},
		{text: "x,y\n1,2\n#DIV/0!,4\n", want: "spreadsheet error"},
		{text: "x,y\n1,2\n3,-Inf\n", want: "infinite"},
		{text: "x,y\n1,2\n3,1e999\n", want: "too large"},
		{text: "x,y\n1,2\n3,(4)\n", want: "minus sign in front"},
		{text: "x,y\n1,2\n3,4%\n", want: "percentage"},
		{text: "x,y\n1,2\n3,<0.1\n", want: "a limit"},
		{text: "x,y\n1,2\n2024-01-02,4\n", want: "a date"},
		{text: "x,y\n1,2\n\"3\"4,4\n", want: "not a number"},
		{text: "x,y\n1,2\n3,\x1b[31m4\n", want: `"\x1b[31m4"`},
		{text: "x,y\n1,2\n\"1,500\",4\n", want: "could be 1500 or 1.5; give --decimal point for the first"},
		{text: "x;y\n1.500;2\n3;4\n", want: "could be 1500 or 1.5; give --decimal comma for the first"},
		{text: "x;y\n1.500;2,5\n3;4\n", want: "ambiguous"},
		{text: "x\ty\n1,500\t2\n3\t4\n", want: "ambiguous"},
		{text: manyRows + "2\t1,5\n", want: `line 2, column 2 ("y"): "1.234" is ambiguous`},
		{text: "x;y\n1.5;2\n2,5;4\n", want: "use one of them throughout"},
		{text: "x,y\n1,5,2,5\n2,5,3,5\n", want: "line 2 has 4 cells, but the table has 2 columns; if numbers have decimal commas"},
		{text: "x,y\n1,5,2\n2,5,3\n", want: "line 2 has 3 cells"},
		{text: "x,y,\n1,2,\n3,5,4,\n", want: "line 3 has 4 cells"},
		{text: "x,y,note\n1,2,\n3,5,4,\n", want: "line 3 has 4 cells"},
		{text: "x y z\n1 2 3\n4 5\n", want: "line 3 has 2 cells"},
		{text: "1,2,3\n4,5\n6,7\n", want: "line 1 has 3 cells"},
		{text: "x,y,note\n1,2,\"a\n3,4,b\n", want: "line 2 opens a quote"},
		{text: "x,y,note\n1,2,\"a\n3,4,b\n5,6,\"c\n", want: "line 2 opens a quote"},
		{text: "x,y,note\n1,2,5\" pipe\n3,4,b,\"c\n", want: "line 3 opens a quote"},
		{text: "1,2\n3,4\nx,y\n5,6\n", want: "above and below the header"},
		{text: "x,y\nfoo,baz\n1,2\n3,4\n", want: "put # before a line that is not data"},
		{text: "1 2 low\n3 4\n5 6\n", want: "line 1 has 3 cells"},
		{text: "id,x,y\n1,1,2\n2,3,4\nTotal:,4,6\n", want: `line 4 is marked "Total:"`},
		{text: "a,b,c\n1,2,3\n", want: `its columns are "a", "b", "c"; choose with --x-col and --y-col`},
		{text: "1,2,3\n", want: "go by number, 1 to 3"},
		{text: "x\n1\n2\n", want: "needs an x and a y column"},
		{text: "x,y,x\n1,2,3\n", want: "columns 1 and 3 are both named"},
		{text: clean, x: "dose", want: `no column "dose"; its columns are "x", "y"`},
		{text: clean, x: "y", want: "chosen twice"},
		{text: "\x1f\x8b\x08", want: "gzip"},
		{text: strings.Repeat("\x00", 100), want: "binary"},
		{text: zipMagic + "cut short", want: "damaged"},
		{text: strings.Repeat("1,", maxCells+1), want: "limit"},
	} {
		o, _ := from(c.text, Options{})
		_, err := o.ReadXY("-", split(c.x), "")
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.40q: got error %v, want %q", c.text, err, c.want)
		}
	}
}

func TestReadX(t *testing.T) {
	for _, c := range []struct{ text, column, decimal, refusal string }{
		{text: "0.5\n1\n1500\n"},
		{text: "0,5\n1\n1500\n"},
		{text: "x\n0,5\n1,0\n1500,0\n"},
		{text: "dose in mg\n0.5\n1\n1500\n"},
		{text: "\"x\"\n\"1\" 0.5\n\"2\" 1\n\"3\" 1500\n"},
		{text: clean},
		{text: clean[4:]},
		{text: "y,t\n1,0.5\n2,1\n3,1500\n"},
		{text: "a,b,c\n1,0.5,1\n2,1,1\n3,1500,1\n", column: "B"},
		{text: "0,5\n1,0\n1500,0\n", decimal: "comma"},
		{text: "0,5\n1,0\n1500,0\n", refusal: "two columns or be a decimal comma"},
		{text: "x\nabc\n1\n2\n", refusal: "line 2"},
		{text: "a,b,c\n1,2,3\n", refusal: "--x-col"},
	} {
		o, _ := from(c.text, Options{Decimal: c.decimal})
		x, err := o.ReadX("-", c.column)
		if c.refusal == "" && !slices.Equal(x, wantX) || c.refusal != "" && !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%q: got %v, %v", c.text, x, err)
		}
	}
}

func TestVariableNames(t *testing.T) {
	for _, c := range []struct{ text, x, y, want string }{
		{"X,Y\n1,2\n", "", "", "[x] y"},
		{"Time,Conc\n1,2\n", "", "", "[Time] Conc"},
		{"Time,Conc\n1,2\n", "time", "", "[time] Conc"},
		{"1,2,3\n", "1,2", "3", "[x1 x2] y"},
	} {
		o, _ := from(c.text, Options{})
		d, err := o.ReadXY("-", split(c.x), c.y)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(d.XNames, " ", d.YName); got != c.want {
			t.Errorf("%q: names are %s, want %s", c.text, got, c.want)
		}
	}
}

func TestScanTwiceFromALongPipe(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	const rows = 5000
	padding := strings.Repeat(" ", inMemory/rows)
	text := "method,se,df\n" + strings.Repeat("None,NA,Inf"+padding+"\n", rows) + "NA,1,1\n" + encode(charmap.Windows1252, "Côté,2,3\n")
	o, warnings := from(text, Options{})
	table, err := Open("-", []string{"method"}, o)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		count, last := 0, ""
		err := table.Scan([]Column{{Name: "method", Kind: Label}, {Name: "se", Optional: true}, {Name: "df", Kind: Unbounded}}, func(r *Row) error {
			if math.IsNaN(r.Numbers[1]) && math.IsInf(r.Numbers[2], 1) {
				count++
			}
			last = fmt.Sprintf("%d %s", r.Line, r.Labels[0])
			return nil
		})
		if err != nil || count != rows || last != "5003 Côté" {
			t.Errorf("got %d rows ending in %q, %v", count, last, err)
		}
	}
	table.Close()
	if n := strings.Count(warnings.String(), "left out 1 of"); n != 1 {
		t.Errorf("warned %q", warnings)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
}

func TestLineEndsAcrossReads(t *testing.T) {
	got, _ := io.ReadAll(&lineEnds{r: iotest.OneByteReader(strings.NewReader("a\r\nb\r\rc\n\n"))})
	if string(got) != "a\nb\n\nc\n\n" {
		t.Errorf("got %q", got)
	}
}

func TestRecordsKnowTheirLines(t *testing.T) {
	var got []string
	err := splitText(strings.NewReader("a,b\r\n\n1,\"\r2,\"\n# \"c\n3,\"d\"\n"), ',', allLines, func(r *record) error {
		got = append(got, fmt.Sprintf("%d-%d", r.line, r.lastLine))
		return nil
	})
	if want := []string{"1-1", "2-2", "3-4", "5-5", "6-6"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestSizeLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sparse.csv")
	if err := os.WriteFile(path, []byte(clean), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, maxBytes+1); err != nil {
		t.Skip("cannot make a sparse file:", err)
	}
	if _, err := (Options{}).ReadX(path, ""); !strings.Contains(fmt.Sprint(err), "1 GiB") {
		t.Errorf("got %v", err)
	}
	if _, err := openSource("-", Options{Stdin: strings.NewReader(strings.Repeat("1\n", inMemory))}, inMemory+1); err != errTooLarge {
		t.Errorf("a pipe past its limit gave %v", err)
	}
}

func BenchmarkMillionRows(b *testing.B) {
	for _, c := range []struct {
		name, header string
		start        func(i int) string
	}{
		{"numbers", "x,y", func(i int) string { return fmt.Sprint(float64(i) / 7) }},
		{"groups", "g,x,y", func(i int) string { return fmt.Sprintf("group %c,%v", 'a'+i%3, float64(i)/7) }},
		{"dates", "x,y", func(i int) string { return time.Unix(int64(i), 0).UTC().Format(time.DateTime) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var text strings.Builder
			text.WriteString(c.header + "\n")
			for i := range 1_000_000 {
				fmt.Fprintf(&text, "%s,%v\n", c.start(i), math.Sin(float64(i)))
			}
			path := filepath.Join(b.TempDir(), "big.csv")
			if err := os.WriteFile(path, []byte(text.String()), 0o644); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(text.Len()))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := (Options{}).ReadXY(path, nil, ""); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestColumnsTakenByPositionAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"rate,dose\n1,2\n3,4\n": `took "rate" as x and "dose" as y`,
		"1 2\n3 4\n":            "took column 1 as x and column 2 as y",
		"rate,x\n1,2\n3,4\n":    "",
		"t,Y (mg)\n1,2\n3,4\n":  "",
	} {
		var said string
		o := Options{Stdin: strings.NewReader(text), Warn: func(s string) { said += s }}
		if _, err := o.ReadXY("-", nil, ""); err != nil || !strings.Contains(said, want) || want == "" && said != "" {
			t.Errorf("%q: said %q (%v), want %q", text, said, err, want)
		}
	}
}

// So many coefficients leave room for two rows.
func TestLimitOnRowsTimesCoefficients(t *testing.T) {
	for text, refused := range map[string]bool{
		"x,y\n1,2\n\n3,NA\n5,6\n":    false,
		"x,y\n1,2\n3,4\n5,6\n7,no\n": true,
		"x,y\r1,2\r3,4\r5,6\r7,no\r": true,
	} {
		table, err := Options{Stdin: strings.NewReader(text)}.OpenWhole("-", nil)
		if err != nil {
			t.Fatal(err)
		}
		_, err = table.Load(Choice{}, maxRowsTimesP/2)
		table.Close()
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "more than 2 rows") {
			t.Errorf("%q: %v", text, err)
		}
	}
}
