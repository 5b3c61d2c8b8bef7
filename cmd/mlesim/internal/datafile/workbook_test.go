package datafile

import (
	"archive/zip"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// book writes a cover sheet, and then each table from cell B3 of a sheet of its own.
func book(t *testing.T, tables ...[][]any) string {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	file := excelize.NewFile()
	check(file.SetCellValue("Sheet1", "A1", "About these data"))
	rounded, err := file.NewStyle(&excelize.Style{NumFmt: 3})
	check(err)
	for i, table := range tables {
		sheet := fmt.Sprint("Run ", i+1)
		_, err := file.NewSheet(sheet)
		check(err)
		check(file.SetCellStyle(sheet, "C4", "C9", rounded))
		for j, row := range table {
			check(file.SetSheetRow(sheet, fmt.Sprint("B", j+3), &row))
		}
	}
	saved, err := file.WriteToBuffer()
	check(err)
	return saved.String()
}

func TestWorkbook(t *testing.T) {
	table := [][]any{{"dose", "effect"}, {0.5, 1.25}, {"1", -2.5}, {}, {7}, {1500, 1234.5}}
	other := [][]any{{"a", "b"}, {1, 2}}
	for _, c := range []struct{ name, text, sheet, x, warning string }{
		{name: "first with data", text: book(t, table, other), warning: `read sheet "Run 1" of "Run 1", "Run 2"`},
		{name: "first with the column", text: book(t, other, table), x: "dose", warning: `read sheet "Run 2"`},
		{name: "named", text: book(t, other, table), sheet: "run 2", warning: "left out 1 of 4 rows for an empty or NA cell (line 7)"},
		{name: "no header", text: book(t, table[1:])},
	} {
		o, warnings := from(c.text, Options{Sheet: c.sheet})
		d, err := o.ReadXY("-", split(c.x), "")
		if err != nil || !slices.Equal(d.X[0], wantX) || !slices.Equal(d.Y, wantY) || !strings.Contains(warnings.String(), c.warning) {
			t.Errorf("%s: got %v, %v, warnings %q", c.name, d, err, warnings)
		}
	}
}

func TestWorkbookDatesAreAnnounced(t *testing.T) {
	o, warnings := from(book(t, [][]any{{"x", "y"}, {time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), 2}}), Options{})
	d, err := o.ReadXY("-", nil, "")
	if err != nil || d.X[0][0] != 45292 || !strings.Contains(warnings.String(), "count of days") {
		t.Errorf("got %v, %v, warnings %q", d, err, warnings)
	}
}

func TestWorkbookRefusals(t *testing.T) {
	archive := func(name string, size uint64) string {
		var out strings.Builder
		w := zip.NewWriter(&out)
		if _, err := w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size}); err != nil {
			t.Fatal(err)
		}
		w.Close()
		return out.String()
	}
	var cut strings.Builder
	w := zip.NewWriter(&cut)
	for _, name := range []string{"xl/workbook.xml", "xl/worksheets/sheet1.xml"} {
		part, _ := w.Create(name)
		fmt.Fprint(part, "<worksheet><sheetData><row>")
	}
	w.Close()
	faulty := book(t, [][]any{{"x", "y"}, {1, 2}, {3, "four"}})
	for _, c := range []struct{ text, sheet, want string }{
		{faulty, "", `line 5, column 3, cell C5 ("y"): "four" is not a number`},
		{faulty, "Data", `no sheet "Data"; its sheets are "Sheet1", "Run 1"`},
		{faulty[:len(faulty)/2], "", "damaged"},
		{archive("xl/workbook.xml", maxBytes+1), "", "unpacks to more than the limit of 1 GiB"},
		{cut.String(), "", "cut short"},
		{archive("data.csv", 0), "", "not an .xlsx workbook"},
	} {
		o, _ := from(c.text, Options{Sheet: c.sheet})
		if _, err := o.ReadXY("-", nil, ""); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// sheetOf writes a workbook with a column y of the given cells, as libraries other
// than excelize write it. Styles 1 to 5 are a date, a custom date, elapsed time, a
// percentage, and a number with a unit.
func sheetOf(t *testing.T, calculation, rowAttributes string, cells ...string) string {
	t.Helper()
	const (
		space = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		links = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
			`<Relationship Id="a" Type="` + types + `/%s" Target="%s"/></Relationships>`
	)
	rows := `<row r="2"><c r="B2" t="inlineStr"><is><t>y</t></is></c></row>`
	for i, cell := range cells {
		rows += fmt.Sprintf(`<row r="%d" %s><c r="B%[1]d" %[3]s</c></row>`, i+3, rowAttributes, cell)
		rowAttributes = ""
	}
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, text := range map[string]string{
		"_rels/.rels":                fmt.Sprintf(links, "officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": fmt.Sprintf(links, "worksheet", "/xl/worksheets/sheet7.xml"),
		"xl/worksheets/sheet7.xml":   "<worksheet" + space + "><sheetData>" + rows + "</sheetData></worksheet>",
		"xl/workbook.xml": "<workbook" + space + ` xmlns:r="` + types + `"><sheets>` +
			`<sheet name="S" sheetId="1" r:id="a"/></sheets><calcPr ` + calculation + "/></workbook>",
		"xl/styles.xml": "<styleSheet" + space + `><numFmts><numFmt numFmtId="164" formatCode="dd\.mm\.yyyy"/>` +
			`<numFmt numFmtId="165" formatCode="[h]:mm"/>` +
			`<numFmt numFmtId="166" formatCode="[Red]0.0 &quot;days&quot;"/></numFmts><cellXfs><xf numFmtId="0"/>` +
			`<xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="10"/><xf numFmtId="166"/>` +
			"</cellXfs></styleSheet>",
	} {
		part, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(part, text)
	}
	archive.Close()
	return out.String()
}

func TestCellsThatAreNoPlainNumbers(t *testing.T) {
	const (
		two     = "><v>2</v>"
		truth   = `t="b"><v>1</v>`
		zero    = "><f>A1</f><v>0</v>"
		five    = "><f>A1</f><v>5</v>"
		pending = `fullCalcOnLoad="1"`
	)
	for _, c := range []struct {
		calculation, firstRow  string
		cells                  []string
		want, warning, refusal string
	}{
		{cells: []string{two, `s="1"><v>45352</v>`, two}, refusal: `cell B4 ("y"): it is a date`},
		{cells: []string{two, two, `s="2"><v>45352</v>`}, refusal: `cell B5 ("y"): it is a date`},
		{cells: []string{`s="3"><v>0.5</v>`, two, two}, refusal: "a date or a time"},
		{cells: []string{two, `s="2"><v>7</v>`, `s="1"><v>8</v>`}, want: "[2 7 8]", warning: "count of days"},
		{cells: []string{two, truth, two}, refusal: "TRUE or FALSE"},
		{cells: []string{truth, `t="b"><v>0</v>`}, want: "[1 0]", warning: "read as 1 or 0"},
		{cells: []string{two, two, `s="4"><v>0.05</v>`}, want: "[2 2 0.05]", warning: "a percentage"},
		{cells: []string{two, `s="5"><v>3</v>`}, want: "[2 3]"},
		{cells: []string{two, "><f>A1</f><v/>"}, refusal: `"=A1" is a formula that was never calculated`},
		{cells: []string{`t="str"><f>A1</f>`, two}, refusal: "never calculated"},
		{cells: []string{two, `t="str"><f>A1</f><v></v>`}, want: "[2]"},
		{calculation: pending, cells: []string{two, zero, zero}, refusal: "its 0 is a placeholder"},
		{calculation: pending, cells: []string{five, zero}, want: "[5 0]", warning: "if that is a placeholder"},
		{cells: []string{zero, zero}, want: "[0 0]", warning: "if that is a placeholder"},
		{cells: []string{five, zero}, want: "[5 0]"},
		{firstRow: `hidden="1"`, cells: []string{five, two}, want: "[5 2]", warning: "hides or filters out (line 3)"},
		{firstRow: `hidden="false"`, cells: []string{five, two}, want: "[5 2]"},
		{cells: []string{two, two + `</c><c r="E4"` + five}, want: "[2 2]", warning: "right of the table in 1 row (line 4)"},
	} {
		values, said, err := scanAll(sheetOf(t, c.calculation, c.firstRow, c.cells...), Options{}, Column{Name: "y"})
		isRight := err == nil && fmt.Sprint(values) == c.want && warns(said, c.warning)
		if c.refusal != "" {
			isRight = strings.Contains(fmt.Sprint(err), c.refusal)
		}
		if !isRight {
			t.Errorf("%v: got %v, %v, warnings %q", c.cells, values, err, said)
		}
	}
}

func TestAnUncalculatedFormulaIsNoHeader(t *testing.T) {
	_, _, err := scanAll(sheetOf(t, "", "", "><f>A1</f>", "><v>2</v>", "><v>3</v>"), Options{}, Column{Name: "2"})
	if !strings.Contains(fmt.Sprint(err), "never calculated") {
		t.Errorf("got %v", err)
	}
}
