package model_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"strings"
	"testing"
	"unicode"

	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/model"
)

// differentiate returns a formula's value and gradient at one point.
func differentiate(f *model.Formula, point, w []float64) (float64, []float64) {
	x := make([][]float64, len(point))
	for k := range x {
		x[k] = point[k : k+1]
	}
	value, gradient := make([]float64, 1), make([]float64, len(w))
	jac := make([][]float64, len(w))
	for j := range jac {
		jac[j] = gradient[j : j+1]
	}
	f.NewEvaluator().Jacobian(value, jac, x, w)
	return value[0], gradient
}

func parseFormula(t testing.TB, text string, variables ...string) *model.Formula {
	t.Helper()
	f, err := model.ParseFormula(text, variables...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestFormulaGrammar(t *testing.T) {
	for text, want := range map[string]float64{
		"-x^2": -9, "-x**2": -9, "(-x)^2": 9, "2^3^2": 512, "2^-1": 0.5, "2^-x*4": 0.5, "x^2^1": 9,
		"1/2": 0.5, "8/2/2": 2, "8-2-x": 3, "1+2*x": 7, "--x": 3, "+x": 3, "2*-x": -6, "x^(2)": 9,
		"010": 10, "1.": 1, ".5": 0.5, "1E+2": 100, "25e−2": 0.25, "99999999999999999999": 1e20,
		"cos(pi)": -1, "cos(π)": -1, "abs(-x)": 3, "SQRT(x+1)": 2, "exp (0)": 1, "2 × x − 1": 5, "X\n+ 1": 4,
		strings.Repeat("x+", 2047) + "x":                          3 * 2048,
		strings.Repeat("(", 100) + "x" + strings.Repeat(")", 100): 3,
	} {
		if got, _ := differentiate(parseFormula(t, text), []float64{3}, nil); got != want {
			t.Errorf("%.30q at x = 3 is %v, want %v", text, got, want)
		}
	}
}

func TestFormulaVariablesMayHaveAnyName(t *testing.T) {
	for text, name := range map[string]string{
		"in": "in", "not": "not", "let": "let", "true": "true", "nil": "nil", "count": "count", "len": "len",
		"Air.Flow": "Air.Flow", "濃度": "濃度", "temp": "Temp", "x": "conc", "pi": "pi", "exp": "exp",
		"`dose (mg/l)`": "dose (mg/l)", "`2θ`": "2θ", "`w0`": "w0",
	} {
		got, _ := differentiate(parseFormula(t, "w0*"+text+"+exp(0)", name), []float64{3}, []float64{2})
		if got != 7 {
			t.Errorf("%s for the variable %q gives %v, want 7", text, name, got)
		}
	}
	f := parseFormula(t, "T - t", "t", "unused", "T")
	if got, _ := differentiate(f, []float64{1, 0, 5}, nil); got != 4 || f.Uses(1) || !f.Uses(2) {
		t.Errorf("T - t = %v, want 4; Uses gives %v and %v", got, f.Uses(1), f.Uses(2))
	}
	if _, err := model.ParseFormula("ab", "Ab", "aB"); err == nil {
		t.Error("a name that fits two variables was accepted")
	}
}

func TestFormulaErrors(t *testing.T) {
	for _, c := range []struct {
		text   string
		column int
		want   string
	}{
		{"w0*", 4, "a name or ( is missing"}, {"w0*/x", 4, "a name or ( is missing"}, {"()", 2, "is missing"},
		{"x//2", 3, "is missing"}, {"x/*2*/+1", 3, "is missing"},
		{"2x", 2, "with *"}, {"w0 x", 4, "with *"}, {"w0(x)", 3, "with *"}, {"(x)(x)", 4, "with *"}, {"0x1f", 2, "with *"},
		{"sin(x", 4, "never closed"}, {"x)", 2, "has no ("}, {"`x", 1, "never closed"},
		{"π*y", 3, `unknown name "y"`}, {"w01", 1, "unknown name"}, {"1+lg(x)", 3, "unknown function"},
		{"exp", 1, "exp(...)"}, {"exp()", 1, "needs an argument"}, {"0,5*x", 2, "comma"}, {"y = x", 3, "right of ="},
		{"x % 2", 3, "not part of"}, {"x\x1b[0m", 2, `'\x1b'`}, {"1e999", 1, "too large"},
		{"w0+w2*x", 4, "no w1"}, {"w1*x", 1, "no w0"},
		{strings.Repeat("(", 101) + "x" + strings.Repeat(")", 101), 101, "depth of 100"},
		{strings.Repeat("-", 101) + "x", 102, "depth of 100"},
	} {
		_, err := model.ParseFormula(c.text)
		if err == nil || !strings.HasPrefix(err.Error(), fmt.Sprintf("column %d of", c.column)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want %q at column %d", c.text, err, c.want, c.column)
		}
	}
	for text, want := range map[string]string{" ": "empty", strings.Repeat("x+", 2048) + "x": "limit is 4096"} {
		if _, err := model.ParseFormula(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestConditionsAndFurtherFunctions(t *testing.T) {
	for text, want := range map[string]float64{
		"x == 3": 1, "x != 3": 0, "x < 3": 0, "x <= 3": 1, "1 + x > 3": 1, "x >= 4": 0,
		"not x == 2": 1, "not(x) == 1": 1, "x > 1 and x > 5 or 1": 1, "1 or 0 and 0": 1, "not 0 and 0": 0,
		"if(x > 2, 5, log(-1))": 5, "ifelse(0, 1, 2)": 2, "min(4, x, 5)": 3, "pmax(x, 7)": 7, "pow(x, 2)": 9,
		"mod(-1, x)": 2, "mod(7, -x)": -2, "round(2.5) + round(3.5)": 6, "floor(-0.5) + ceil(1.2)": 1,
		"log10(1000)": 3, "log2(8)": 3, "ln(1)": 0, "logistic(0)": 0.5, "logit(0.5)": 0, "pnorm(0)": 0.5, "lgamma(2)": 0,
	} {
		if got, _ := differentiate(parseFormula(t, text), []float64{3}, nil); got != want {
			t.Errorf("%s at x = 3 is %v, want %v", text, got, want)
		}
	}
}

func TestEverySlopeIsThatOfItsFunction(t *testing.T) {
	formulas := []string{"if(x > w0, w0^3, log(-w0))", "if(x < w0, log(-w0), w0*w0)", "pow(w0, w0)", "mod(7*w0, w0^2)",
		"min(w0, 2*w0, x)", "max(x*w0, w0)", "(w0 < x)*w0"}
	for _, f := range tape.Functions {
		formulas = append(formulas, f.Name+"(w0)")
	}
	for _, text := range formulas {
		const w, h = 0.3, 1e-6
		f, x := parseFormula(t, text), []float64{2}
		_, slope := differentiate(f, x, []float64{w})
		above, _ := differentiate(f, x, []float64{w + h})
		below, _ := differentiate(f, x, []float64{w - h})
		if want := (above - below) / (2 * h); !(math.Abs(slope[0]-want) < 1e-7) {
			t.Errorf("%s has the slope %v, want %v", text, slope[0], want)
		}
	}
}

// The oracle is the complex step: Im f(w + ih)/h is f′(w) to rounding.
func TestFormulaDerivatives(t *testing.T) {
	type c = complex128
	for text, oracle := range map[string]func(x, a, b c) c{
		"w0*x/(w1+x)":               func(x, a, b c) c { return a * x / (b + x) },
		"exp(-w0*x)-log(w1*x)":      func(x, a, b c) c { return cmplx.Exp(-a*x) - cmplx.Log(b*x) },
		"sin(w0*x)*cos(w1-x)":       func(x, a, b c) c { return cmplx.Sin(a*x) * cmplx.Cos(b-x) },
		"tan(w0/x)+tanh(w1*x)":      func(x, a, b c) c { return cmplx.Sin(a/x)/cmplx.Cos(a/x) + 1 - 2/(cmplx.Exp(2*b*x)+1) },
		"(w0+x)^w1*sqrt(w0*w1)":     func(x, a, b c) c { return cmplx.Pow(a+x, b) * cmplx.Exp(cmplx.Log(a*b)/2) },
		"(w0-x)^2+(w1-x)^3":         func(x, a, b c) c { return (a-x)*(a-x) + (b-x)*(b-x)*(b-x) },
		"abs(w0-x)+atan(tan(w1/x))": func(x, a, b c) c { return x - a + b/x },
	} {
		const n, h = 150, 1e-30 // more points than the evaluator takes at a time
		x, values, plain := make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range x {
			x[i] = 1 + float64(i)/50
		}
		jac, e := [][]float64{make([]float64, n), make([]float64, n)}, parseFormula(t, text).NewEvaluator()
		e.Jacobian(values[:3], jac, [][]float64{x}, []float64{9, 9}) // must leave no trace
		e.Jacobian(values, jac, [][]float64{x}, []float64{0.7, 1.3})
		e.Values(plain, [][]float64{x}, []float64{0.7, 1.3})
		for i := range x {
			da, db := oracle(complex(x[i], 0), complex(0.7, h), 1.3), oracle(complex(x[i], 0), 0.7, complex(1.3, h))
			miss := math.Abs(values[i]-real(da)) + math.Abs(jac[0][i]-imag(da)/h) + math.Abs(jac[1][i]-imag(db)/h)
			if !(miss < 1e-13) || plain[i] != values[i] {
				t.Fatalf("%s at x = %v is off by %g", text, x[i], miss)
			}
		}
	}
}

func TestFormulaDerivativesAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		text              string
		x, w, value, want float64
	}{
		{"x^w0", 0, 0.5, 0, 0}, {"(x/w0)^0.5", 0, 2, 0, 0}, {"sqrt(w0*x)", 0, 2, 0, 0},
		{"1/(1+(w0/x)^1.5)", 0, 2, 0, 0}, {"exp(w0*log(x))", 0, 2, 0, 0}, {"exp(-w0/x)", 0, 2, 0, 0},
		{"1/(1+exp(w0*x))", 1000, 1, 0, 0}, {"w0^0", 1, 0, 1, 0}, {"w0^1", 1, 0, 0, 1}, {"w0^3", 1, -2, -8, 12},
		{"abs(w0)", 1, 0, 0, 0}, {"sqrt(w0)", 1, 0, 0, math.Inf(1)}, {"w0", 1, 5, 5, 1},
	} {
		value, gradient := differentiate(parseFormula(t, c.text), []float64{c.x}, []float64{c.w})
		if value != c.value || gradient[0] != c.want {
			t.Errorf("%s at x = %v, w0 = %v: got %v with slope %v, want %v and %v", c.text, c.x, c.w, value, gradient[0], c.value, c.want)
		}
	}
}

func FuzzParseFormula(f *testing.F) {
	for _, seed := range []string{"w0*x/(w1+x)", "-x**2e-3", "exp(-(`a b`-w0)^2)", "sin(2×π·x)", "1.//", "in not"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		formula, err := model.ParseFormula(text, "x", "a b")
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("the error is not one plain line: %q", err)
			}
			return
		}
		w := make([]float64, formula.NumCoefficients())
		value, _ := differentiate(formula, []float64{0.5, 2}, w)
		if negated, err := model.ParseFormula("-("+text+")", "x", "a b"); err == nil {
			if got, _ := differentiate(negated, []float64{0.5, 2}, w); got != -value && !math.IsNaN(value) {
				t.Fatalf("f = %v but -(f) = %v", value, got)
			}
		}
	})
}
