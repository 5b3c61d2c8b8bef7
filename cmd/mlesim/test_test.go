package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The adapters wrap the real libraries, which makes them outside oracles too.
func TestAdapters(t *testing.T) {
	for _, tt := range []struct {
		expect, program, file string
		probe                 []string // succeeds where the adapter can run
		slow                  bool
	}{
		{"mle", "python3", "fit_plain.py", []string{"-c", "pass"}, false},
		{"unbiased --with weights,predict", "python3", "fit_matrix.py", []string{"-c", "pass"}, false},
		{"unbiased --se-type hc3", "python3", "fit_matrix.py hc3", []string{"-c", "pass"}, true},
		{"unbiased --se-type cluster", "python3", "fit_matrix.py cluster", []string{"-c", "pass"}, true},
		{"logistic", "python3", "fit_matrix.py logistic", []string{"-c", "pass"}, true},
		{"poisson", "python3", "fit_matrix.py poisson", []string{"-c", "pass"}, true},
		{"mle", "python3", "fit.py", []string{"-c", "import numpy"}, false},
		{"unbiased", "python3", "fit_statsmodels.py", []string{"-c", "import statsmodels"}, true},
		{"unbiased", "Rscript", "fit.R", []string{"-e", "library(jsonlite)"}, true},
		{"laplace", "Rscript", "fit_rq.R", []string{"-e", "library(jsonlite); library(quantreg)"}, true},
		{"mle", "go run", "goadapter", nil, true},
	} {
		t.Run(tt.file, func(t *testing.T) {
			args, program := strings.Fields("test --expect "+tt.expect), strings.Fields(tt.program)
			if os.Getenv("MLESIM_LONG") == "" {
				if args = append(args, "--trials", "20"); tt.slow {
					t.Skip("slow: set MLESIM_LONG=1")
				}
			}
			if tt.probe != nil && exec.Command(program[0], tt.probe...).Run() != nil {
				t.Skipf("%s %s fails here", program[0], strings.Join(tt.probe, " "))
			}
			got := mlesim(t, slices.Concat(args, []string{"--"}, program,
				strings.Fields("../../docs/examples/"+tt.file))...)
			if got.status != 0 || !strings.Contains(got.stdout, "Verdict: pass") {
				t.Errorf("status %d\n%s%s", got.status, got.stdout, got.stderr)
			}
		})
	}
}
