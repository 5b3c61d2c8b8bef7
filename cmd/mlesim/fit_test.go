package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fitJSON holds the keys that scripts rely on. It is spelled out here so that
// renaming one breaks a test.
type fitJSON struct {
	N            int       `json:"n"`
	DF           int       `json:"df"`
	W            []float64 `json:"w"`
	SE           []float64 `json:"se"`
	RSS          float64   `json:"rss"`
	BetaMLE      float64   `json:"beta_mle"`
	BetaUnbiased *float64  `json:"beta_unbiased"`
	LogLik       float64   `json:"loglik"`
	Scale        float64   `json:"scale"`
}

func fitFile(t *testing.T, path string, flags ...string) fitJSON {
	t.Helper()
	got := mlesim(t, append([]string{"fit", path, "--format", "json"}, flags...)...)
	var f fitJSON
	if err := json.Unmarshal([]byte(got.stdout), &f); err != nil || got.status != 0 {
		t.Fatalf("status %d, %v: %s", got.status, err, got.stderr)
	}
	return f
}

func fitPoints(t *testing.T, x, y []float64, flags ...string) fitJSON {
	t.Helper()
	text := "x,y\n"
	for i := range x {
		text += fmt.Sprintf("%v,%v\n", x[i], y[i])
	}
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return fitFile(t, path, flags...)
}

func wantDigits(t *testing.T, digits float64, got []float64, want ...float64) {
	t.Helper()
	for j := range max(len(got), len(want)) {
		if len(got) != len(want) || !(math.Abs(got[j]-want[j]) <= math.Pow(10, -digits)*math.Abs(want[j])) {
			t.Fatalf("got %v, want %v to %v digits", got, want, digits)
		}
	}
}

func TestFitWithoutResidualDegreesOfFreedom(t *testing.T) {
	f := fitPoints(t, []float64{0, 1, 2}, []float64{1, 0, 2}, "--degree", "2")
	wantDigits(t, 16, append(f.W, f.BetaMLE, float64(f.N), float64(f.DF)), 1, -2.5, 1.5, 0, 3, 0)
	if f.BetaUnbiased != nil {
		t.Errorf("the unbiased β is %v, want null", *f.BetaUnbiased)
	}
}

func TestFitOfTimestampsAndYears(t *testing.T) {
	y := []float64{-1.9, -0.9, 2.6, 5.1, 10.1}
	f := fitPoints(t, []float64{1.7e9 - 120, 1.7e9 - 60, 1.7e9, 1.7e9 + 60, 1.7e9 + 120}, y, "--degree", "2")
	wantDigits(t, 14, []float64{f.RSS, f.W[2], f.BetaMLE, *f.BetaUnbiased}, 0.7, 1.0/7200, 0.14, 0.35)
	wantDigits(t, 14, fitPoints(t, []float64{2018, 2019, 2020, 2021, 2022}, y, "--degree", "2").W, 2034142, -2017, 0.5)
}

func TestFitUnderOtherNoise(t *testing.T) {
	x := []float64{0, 1, 2, 3, 4}
	f := fitPoints(t, x, []float64{1, 3, 5, 7, 30}, "--estimator", "laplace")
	wantDigits(t, 14, append(f.W, f.Scale), 1, 2, 4.2)
	f = fitPoints(t, x, []float64{1, 3, 5, 7, 30}, "--estimator", "laplace", "--model", "w0 + exp(w1)*x", "--start", "0,1")
	wantDigits(t, 9, append(f.W, f.Scale), 1, math.Ln2, 4.2)
	f = fitPoints(t, x, []float64{-2, -1, 0, 1, 2}, "--estimator", "t", "--degree", "0")
	wantDigits(t, 7, []float64{f.LogLik}, -8.827561)
}

// TestFitOfNISTData takes the files through the reader and the flags, as a user would.
func TestFitOfNISTData(t *testing.T) {
	root := os.Getenv("MLESIM_REFERENCE")
	if root == "" {
		t.Skip("MLESIM_REFERENCE is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(root, "nist-*linear", "*.json"))
	if len(paths) != 11+27 {
		t.Fatalf("found %d data sets, want 38", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var set struct {
				Degree               int
				Intercept            bool
				Predictors           []string
				Formula              string
				Start1, Start2, Coef []float64
			}
			if content, err := os.ReadFile(path); err != nil || json.Unmarshal(content, &set) != nil {
				t.Fatal("cannot read it:", err)
			}
			data, columns := strings.TrimSuffix(path, "json")+"csv", "--x-col=x"
			if strings.Contains(set.Formula, "x2") {
				set.Predictors = []string{"x1", "x2"}
			}
			if set.Predictors != nil {
				columns = "--x-col=" + strings.Join(set.Predictors, ",")
			}
			if set.Formula == "" {
				f := fitFile(t, data, columns, fmt.Sprint("--degree=", max(set.Degree, 1)), fmt.Sprint("--no-intercept=", !set.Intercept))
				wantDigits(t, 13, f.W, set.Coef...)
				return
			}
			for _, start := range [][]float64{set.Start1, set.Start2} {
				list := strings.ReplaceAll(strings.Trim(fmt.Sprint(start), "[]"), " ", ",")
				wantDigits(t, 9, fitFile(t, data, columns, "--model", set.Formula, "--start", list).W, set.Coef...)
			}
		})
	}
}
