package fit

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// knownFits reads name.json of the reference data into answers, and returns name.csv.
func knownFits[T any](t *testing.T, name string, answers *T) Data {
	t.Helper()
	root := os.Getenv("MLESIM_REFERENCE")
	if root == "" {
		t.Skip("MLESIM_REFERENCE does not name a folder of reference data")
	}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(filepath.Join(root, name+".json"))
	must(err)
	must(json.Unmarshal(text, answers))
	text, err = os.ReadFile(filepath.Join(root, name+".csv"))
	must(err)
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	must(err)
	columns := make([][]float64, len(records[0]))
	for _, record := range records[1:] {
		for k, cell := range record {
			v, err := strconv.ParseFloat(cell, 64)
			must(err)
			columns[k] = append(columns[k], v)
		}
	}
	return Data{Y: columns[0], X: columns[1], MoreX: columns[2:]}
}

// quantregSE is from summary(rq(...), se = "iid") in quantreg 6.1, for the fits that are unique.
var quantregSE = map[string][]float64{
	"stackloss": {10.62703991937219, 0.12047273862115, 0.32876677822412, 0.13962201382671},
	"cars":      {14.356537747089249, 1.970981838153618, 0.063917431191778},
	"engel":     {13.239079718080431, 0.011919329529295},
}

func TestRobustReference(t *testing.T) {
	type answer struct {
		Coef, SE      []float64
		Observed      []float64 `json:"se_observed_information"`
		Scale, LogLik float64
		Unique        bool
	}
	for _, name := range []string{"stackloss", "cars", "phones", "engel"} {
		t.Run(name, func(t *testing.T) {
			var want struct {
				Degree   int
				OLS, LAD answer
				T        answer `json:"student_t"`
			}
			d := knownFits(t, "robust/"+name, &want)
			d.Degree = max(want.Degree, 1)

			ls := fitNamed(t, "unbiased", d)
			checkClose(t, "least-squares w", 1e-11, ls.W, want.OLS.Coef...)
			checkClose(t, "least-squares SE", 1e-11, ls.SE, want.OLS.SE...)
			checkClose(t, "normal log-likelihood", 1e-13, []float64{*ls.LogLik}, want.OLS.LogLik)

			lad := fitNamed(t, "laplace", d)
			checkClose(t, "Laplace scale, log-likelihood", 1e-13, []float64{lad.Scale, *lad.LogLik}, want.LAD.Scale, want.LAD.LogLik)
			if lad.Tied == want.LAD.Unique {
				t.Errorf("tied is %v", lad.Tied)
			} else if want.LAD.Unique {
				checkClose(t, "Laplace w", 1e-12, lad.W, want.LAD.Coef...)
				checkClose(t, "Laplace SE", 1e-11, lad.SE, quantregSE[name]...)
			}

			t4 := fitNamed(t, "t:4", d)
			checkClose(t, "t w", 1e-11, t4.W, want.T.Coef...)
			checkClose(t, "t SE", 1e-11, t4.SE, want.T.Observed...)
			checkClose(t, "t scale, log-likelihood", 1e-13, []float64{t4.Scale, *t4.LogLik}, want.T.Scale, want.T.LogLik)
		})
	}
}

func TestBishopsTenPoints(t *testing.T) {
	var want struct {
		Fits []struct {
			Degree int
			Exact  struct {
				Coef []float64
				RSS  float64
			}
		}
	}
	d := knownFits(t, "prml/curvefitting", &want)
	if len(want.Fits) == 0 {
		t.Fatal("the reference holds no fits")
	}
	for _, f := range want.Fits {
		d.Degree = f.Degree
		est := fitNamed(t, "mle", d)
		checkClose(t, "w", 1e-12, est.W, f.Exact.Coef...)
		checkClose(t, "RSS", 1e-13, []float64{10 * *est.Beta}, f.Exact.RSS)
	}
}
