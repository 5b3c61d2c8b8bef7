package doc

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestCellsShowTheDigitsThatTheErrorSupports(t *testing.T) {
	for _, c := range []struct {
		cell Cell
		want string
	}{
		{Estimate(-0.017934, 0.000254), "-0.01793 ± 0.00025"},
		{Estimate(-0.017934, 0.00062), "-0.0179 ± 0.0006"},
		{Estimate(1.23456, 0.0999), "1.23 ± 0.10"},
		{Estimate(-0.00001, 0.004), "0.000 ± 0.004"},
		{Estimate(2034142.7, 512), "2034100 ± 500"},
		{Estimate(12.0, 512), "0 ± 500"},
		{Estimate(-1.7934e-11, 4.2e-13), "-1.79e-11 ± 4e-13"},
		{Estimate(3.21e12, 2.5e10), "3.210e12 ± 2.5e10"},
		{Estimate(0.3100000012, 4e-9), "0.310000001 ± 4e-9"},
		{Estimate(1.0/3, 1e-30), "0.333333333333333 ± 1.0e-30"},
		{Estimate(0.1, 0), "0.1"},
		{Estimate(math.NaN(), 1), "–"},
		{Rounded(0.072, 0.00025), "0.07200"},
		{Rounded(0, 0.00025), "0"},
		{Number(1.0 / 7200), "0.0001389"},
		{Number(1 / 7.2e9), "1.389e-10"},
		{Number(2034142.0), "2034142"},
		{Number(math.Inf(1)), "–"},
		{Exact(1700000060.0), "1700000060"},
		{Exact(-25.43125), "-25.43125"},
		{Exact(1e300), "1e300"},
		{Percent(0.9512, 0.0046), "95.1%"},
		{PercentEstimate(-0.19932, 0.0028), "-19.93% ± 0.28%"},
		{Int(-123456), "-123,456"},
		{Int(100), "100"},
	} {
		if got := c.cell.String(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestRoundingIsSmallBesideTheError(t *testing.T) {
	for power := -300; power <= 300; power += 7 {
		for _, ratio := range []float64{0, 0.03, -0.7, 9.996, -123.456, 9.9999e7} {
			for _, lead := range []float64{1, 3.54, 3.56, 9.97} {
				se := lead * math.Pow10(power)
				value, err, _ := strings.Cut(Estimate(ratio*se, se).String(), " ± ")
				shown, _ := strconv.ParseFloat(value, 64)
				shownSE, _ := strconv.ParseFloat(err, 64)
				if math.Abs(shown-ratio*se) > 0.15*se || math.Abs(shownSE-se) > 0.15*se || len(value) > 17 {
					t.Fatalf("%g ± %g is shown as %s ± %s", ratio*se, se, value, err)
				}
			}
		}
	}
}
