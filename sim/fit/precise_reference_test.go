package fit

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// A certified answer is what the reference data say of one data set.
type certified struct {
	Degree         *int
	Intercept      bool
	Formula        string
	Start1, Start2 []float64
	Coef, SE       []float64
	RSS            float64
	ResidualSD     float64 `json:"residual_sd"`
	OLS            struct {
		LogLik float64
		SE     []float64
		HC0    []float64 `json:"se_hc0"`
		HC1    []float64 `json:"se_hc1"`
		HC2    []float64 `json:"se_hc2"`
		HC3    []float64 `json:"se_hc3"`
	}
}

// eachCertified runs a subtest on each of the count data sets in a folder of the reference data.
func eachCertified(t *testing.T, folder string, count int, test func(*testing.T, Data, certified)) {
	root := os.Getenv("MLESIM_REFERENCE")
	if root == "" {
		t.Skip("MLESIM_REFERENCE is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(root, folder, "*.json"))
	if len(paths) != count {
		t.Fatalf("%s has %d data sets, want %d", folder, len(paths), count)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".json")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			var want certified
			if err := json.Unmarshal(mustRead(t, path), &want); err != nil {
				t.Fatal(err)
			}
			names, columns := certifiedColumns(t, stem+".csv")
			d := Data{Y: columns[0], X: columns[1], MoreX: columns[2:], Degree: 1, NoIntercept: !want.Intercept}
			if want.Degree != nil {
				d.Degree = *want.Degree
			}
			if want.Formula != "" {
				d.Model = mustFormula(t, want.Formula, names[1:]...)
			}
			test(t, d, want)
		})
	}
}

func mustRead(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func certifiedColumns(t *testing.T, path string) (names []string, columns [][]float64) {
	records, err := csv.NewReader(strings.NewReader(string(mustRead(t, path)))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	columns = make([][]float64, len(records[0]))
	for _, record := range records[1:] {
		for k, cell := range record {
			v, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				t.Fatal(err)
			}
			columns[k] = append(columns[k], v)
		}
	}
	return records[0], columns
}

func logDigits(t *testing.T, got, want []float64) {
	digits := 15.0
	for j := range want {
		digits = min(digits, -math.Log10(math.Abs(got[j]/want[j]-1)))
	}
	t.Logf("%.1f digits", digits)
}

func TestNISTLinear(t *testing.T) {
	eachCertified(t, "nist-linear", 11, func(t *testing.T, d Data, want certified) {
		a := mustAnalyze(t, d, Classical)
		logDigits(t, a.W, want.Coef)
		checkClose(t, "w", 1e-13, a.W, want.Coef...)
		checkClose(t, "SE", 1e-13, a.SE, want.SE...)
		checkClose(t, "residual SD", 1e-13, []float64{math.Sqrt(a.RSS / float64(a.DF))}, want.ResidualSD)
	})
}

func TestNISTNonlinear(t *testing.T) {
	eachCertified(t, "nist-nonlinear", 27, func(t *testing.T, d Data, want certified) {
		// Lanczos1 is fitted so closely that rounding y to float64 changes its RSS.
		tolerance := max(1e-8, 1e-14/want.ResidualSD)
		for _, d.Start = range [][]float64{want.Start1, want.Start2} {
			a := mustAnalyze(t, d, Classical)
			logDigits(t, a.W, want.Coef)
			checkClose(t, "w", 1e-9, a.W, want.Coef...)
			checkClose(t, "SE", tolerance, a.SE, want.SE...)
			checkClose(t, "RSS", tolerance, []float64{a.RSS}, want.RSS)
		}
		e := fitNamed(t, "unbiased", d)
		checkClose(t, "the estimator's w", 1e-9, e.W, want.Coef...)
		checkClose(t, "the estimator's SE", tolerance, e.SE, want.SE...)
	})
}

func TestSandwichMatchesR(t *testing.T) {
	eachCertified(t, "robust", 4, func(t *testing.T, d Data, want certified) {
		o := want.OLS
		for se, values := range map[SEType][]float64{Classical: o.SE, HC0: o.HC0, HC1: o.HC1, HC2: o.HC2, HC3: o.HC3} {
			a := mustAnalyze(t, d, se)
			checkClose(t, string(se), 1e-11, a.SE, values...)
			checkClose(t, "log-likelihood", 1e-12, []float64{a.LogLik}, o.LogLik)
		}
	})
}
