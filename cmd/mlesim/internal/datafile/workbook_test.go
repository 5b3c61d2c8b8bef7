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
