package main

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
)

// rowsOn runs a command in a process that takes some features of the processor to be missing.
func rowsOn(t *testing.T, godebug, command string) []experiments.Row {
	t.Helper()
	process := exec.Command(binary(t), strings.Fields(command+" --format json")...)
	process.Env = append(os.Environ(), "GODEBUG="+godebug)
	output, err := process.Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	r, err := experiments.ReadResult(bytes.NewReader(output))
	if err != nil || len(r.Rows) == 0 {
		t.Fatalf("%s gave no rows: %v", command, err)
	}
	return r.Rows
}

// This holds docs/reference.md to what it says of other processors.
func TestWhatIsTheSameOnOtherProcessors(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("FMA and AVX2 can be switched off on amd64 only")
	}
	const sameBits, rounding = 0, 1e-9
	for command, measured := range map[string]float64{
		"run":                    sameBits,
		"run --engine reference": sameBits,
		"run --design uniform --noise normal,laplace,t:2,t:5,uniform,contaminated:0.05:10":     sameBits,
		"run --design chebyshev --truth sin(x)+cos(x)+tan(x)+atan(x)+log(x+1)+sqrt(x)+x^5":     sameBits,
		"run --model w0*x/(w1+x) --w 20,1 --estimators mle,laplace --trials 200":               sameBits,
		"run --estimators laplace --trials 500":                                                sameBits,
		"sequence --source hmm3 --trials 20":                                                   sameBits,
		"run --set b=1 --data x~lognormal(0,1);z=exp(-x)+logistic(x);y~b*z":                    sameBits,
		"run --set b=1 --data x~normal(0,1);y~poisson(exp(b*x)) --estimators mle --trials 200": sameBits,

		"run --noise t:1.5":                            rounding,
		"run --truth exp(x)+tanh(3*x)+(x+1)^1.3":       rounding,
		"run --model w0*exp(w1*x) --w 2,1 --trials 50": rounding,
		"run --estimators t:4,t --trials 50":           rounding,
	} {
		usual := rowsOn(t, "", command)
		for godebug, tolerance := range map[string]struct{ measured, derived float64 }{
			"cpu.avx512f=off":          {sameBits, sameBits},
			"cpu.avx2=off":             {sameBits, sameBits},
			"cpu.avx2=off,cpu.fma=off": {measured, rounding},
		} {
			for i, got := range rowsOn(t, godebug, command) {
				want := usual[i]
				same := agrees(got.Value, want.Value, tolerance.measured) &&
					agrees(got.MCSE, want.MCSE, tolerance.measured) &&
					agrees(got.Theory, want.Theory, tolerance.derived) &&
					agrees(got.PValue, want.PValue, tolerance.derived)
				if !same || got.Verdict != want.Verdict {
					t.Errorf("%s, with %s:\n got %+v\nwant %+v", command, godebug, got, want)
					break
				}
			}
		}
	}
}

func agrees(a, b experiments.Number, tolerance float64) bool {
	return !a.Defined() && !b.Defined() || math.Abs(float64(a-b)) <= tolerance*max(1, math.Abs(float64(b)))
}
