package datafile

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// FuzzRead holds any input to finite columns of one length, or a one-line error.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{clean, certificate, "a,1\nt,y\n0:10,1\n2024-01-02T10:00Z,2\n\nEnd,3\n", "a;b\n1,5;2.000,5\n", "# x y\n1 2\n", "\"a\" \"b\"\n\"1\" 2 3\n", "t,\n,\nx,y\n-,-\n1,\"2\n\"\r3,NA", "\xff\xfe1\x00\t\x002\x00", "\x8e\x9e|y\n1|−2\n"} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		options := Options{Decimal: []string{"", "point", "comma"}[choice%3]}
		x := []string{"", "a", "1", "1,3"}[choice/3%4]
		o, _ := from(text, options)
		d, err := o.ReadXY("-", split(x), "")
		if err != nil && strings.ContainsAny(err.Error(), "\r\n\x1b") {
			t.Fatalf("error %q is not one plain line", err)
		}
		if err == nil {
			for _, column := range append(d.X, d.Y) {
				if len(column) == 0 || len(column) != len(d.Y) || slices.ContainsFunc(column, func(v float64) bool { return math.IsNaN(v - v) }) {
					t.Fatalf("read %v", d)
				}
			}
		}
		o, _ = from(text, options)
		if column, err := o.ReadX("-", ""); err == nil && len(column) == 0 {
			t.Fatal("no x and no error")
		}
		_, _, err = scanAll(text, options, Column{Name: "y", Optional: true}, Column{Name: "1", Kind: Label})
		if err != nil && strings.Contains(err.Error(), "a fault in mlesim") {
			t.Fatal(err)
		}
	})
}

// TestRandomTablesReadBack writes numbers in random styles. Each file must give
// them back exactly, or be refused as ambiguous.
func TestRandomTablesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 1500 {
		separator, mark, end := pick(",", ", ", ";", "; ", "\t", " ", "   "), pick(".", ","), pick("\n", "\r\n", "\r")
		if separator[0] == ',' {
			mark = "."
		}
		text := pick("", "# a note"+end, "Some results of mine"+end+end) + pick("", "x"+separator+"y"+end, "u"+separator+"v"+end)
		var want [2][]float64
		format, digits := pick("f", "e")[0], random.IntN(5)
		for range 1 + random.IntN(6) {
			for j, after := range []string{separator, end} {
				cell := strconv.FormatFloat(random.NormFloat64()*math.Pow(10, float64(random.IntN(4))), format, digits, 64)
				value, _ := strconv.ParseFloat(cell, 64)
				want[j] = append(want[j], value)
				text += strings.Replace(cell, ".", mark, 1) + after
			}
		}
		o, _ := from(text, Options{})
		d, err := o.ReadXY("-", nil, "")
		if err != nil && (digits != 3 || !strings.Contains(err.Error(), "ambiguous")) || err == nil && !(slices.Equal(d.X[0], want[0]) && slices.Equal(d.Y, want[1])) {
			t.Errorf("%q: got %v, %v", text, d, err)
		}
	}
}
