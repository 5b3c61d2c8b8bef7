package model

import (
	"fmt"
	"strings"
	"testing"
)

func TestNamesAreColumnsOrParameters(t *testing.T) {
	for _, c := range []struct{ text, columns, want string }{
		{"v ~ Vmax*S/(Km+S)", "S v", "[v] ~ [S] [Vmax Km] []"},
		{"v ~ s*S + beta + t*i", "S v", "[v] ~ [S i] [s beta t] []"},
		{"log(y/m) ~ a + k*log(x)", "x y m", "[y m] ~ [x] [a] [k]"},
		{"b*x + a", "dose response", "[response] ~ [dose] [b a] []"},
		{"mu", "y z", "[y] ~ [i] [mu] []"},
		{"w1*DOSE + w0", "dose z y", "[y] ~ [dose] [w0 w1] []"},
		{"a*w1 + b*w2", "w1 w2 y", "[y] ~ [w1 w2] [a b] []"},
		{"y ~ gamma(shape, rate*x)", "x y", "[y] ~ gamma[x] [shape rate] []"},
	} {
		m, err := ParseModel(c.text, strings.Fields(c.columns), map[string]float64{"k": 2})
		if err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
		first := m.Arguments[0]
		got := fmt.Sprintf("%v ~ %s%v %v %v", m.Response.Variables(), m.Law, first.Variables(), m.Parameters, m.Known)
		if got != c.want || first.NumCoefficients() != len(m.Parameters) {
			t.Errorf("%s is read as %s, want %s", c.text, got, c.want)
		}
	}
}

func TestMistakenModelsAreRefused(t *testing.T) {
	many := "y ~ 0"
	for j := range maxParameters + 1 {
		many += fmt.Sprint("+p", j)
	}
	for text, want := range map[string]string{
		"a + b*x":              "x is no column",
		"a*e^(b*u)":            "exp(...)",
		"a + degree*u":         "degree cannot be fitted",
		"a + b*i/n":            "n cannot be fitted",
		"w0 + w1*u + c":        `unknown name "c"`,
		"w0 + w2*u":            "no w1",
		"a + normal(0, 1)":     "is a draw",
		"a + b*per(u, v)":      "data lines only",
		"a(u + 1)":             "operator is missing",
		"a*exq(u)":             `did you mean "exp"`,
		"y = a + b*u":          "write ~",
		"log(yy) ~ a":          `unknown column "yy"`,
		"y ~ normal(a + b*u)":  "normal(mean, sd)",
		"y ~ a + b*u + _noise": "hides a column",
		many:                   "limit of 200",
	} {
		_, err := ParseModel(text, []string{"u", "v", "y"}, nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gave %v, want %q", text, err, want)
		}
	}
}

func TestAParameterMayLookLikeAColumn(t *testing.T) {
	m, err := ParseModel("y ~ a + b_dose*dose + c*wieght + d*AGE*Dose",
		[]string{"dose", "weight", "age", "z", "y"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"wieght": "weight", "AGE": "age", "Dose": "dose"}
	for _, name := range m.Parameters {
		if column, found := m.Lookalike(name); found != (want[name] != "") || found && column != want[name] {
			t.Errorf("%s is taken for %q: %v", name, column, found)
		}
	}
}
