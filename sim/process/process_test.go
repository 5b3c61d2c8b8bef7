package process

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/sim/internal/vec"
	"github.com/mlesim/mlesim/sim/trial"
)

// specOf returns data lines with n rows and parameters as in "a=1,2".
func specOf(data string, n int, set ...string) Spec {
	g := Grid{N: []string{fmt.Sprint(n)}}
	for _, s := range append(set, "one=1") {
		name, values, _ := strings.Cut(s, "=")
		g.Set = append(g.Set, Parameter{name, strings.Split(values, ",")})
	}
	return Spec{Data: data, Grids: []Grid{g}}
}

// drawn is one trial of the last scenario of a spec.
type drawn struct {
	trial.Data
	truths map[string]float64
}

func tryDraw(spec Spec, number int64) (drawn, error) {
	p, err := New(spec)
	if err != nil {
		return drawn{}, err
	}
	scenarios, err := p.Scenarios()
	if err != nil {
		return drawn{}, err
	}
	source, err := p.Source(scenarios[len(scenarios)-1], Options{Seed: 1})
	if err != nil {
		return drawn{}, err
	}
	t, drawer := trial.Trial{Number: number + 1}, source.NewDrawer()
	for _, e := range source.Estimands() {
		t.Truths = append(t.Truths, e.Truth)
	}
	// An earlier draw must leave no trace.
	if _, err := drawer.Draw(&t); err != nil {
		return drawn{}, err
	}
	t.Number = number
	d := drawn{truths: map[string]float64{}}
	d.Data, err = drawer.Draw(&t)
	for i, e := range source.Estimands() {
		d.truths[e.Name] = t.Truths[i]
	}
	return d, err
}

func mustDraw(t *testing.T, spec Spec, number int64) drawn {
	t.Helper()
	d, err := tryDraw(spec, number)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func near(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool {
		return math.Abs(x-y) < 1e-12 || math.IsNaN(x) && math.IsNaN(y)
	})
}

func TestLinesWithoutChance(t *testing.T) {
	na := math.NaN()
	for data, want := range map[string][]float64{
		"y = i*a + n":                                    {6, 8, 10, 12},
		"x = i; y = prev(x) # the row before":            {0, 1, 2, 3},
		"y = a*prev(y) + 1":                              {1, 3, 7, 15},
		"y = prev(y) + prev(prev(y)) + (i == 1)":         {1, 1, 2, 3},
		"y = prev(y^2 + i) + 1":                          {1, 3, 12, 148},
		"y = if(prev(y) > 1, NA, i)":                     {1, 2, na, na},
		"x = i\r\n\r\ny = x - mean(x) + sum(x)":          {8.5, 9.5, 10.5, 11.5},
		"y = sd(2*i)^2":                                  {20. / 3, 20. / 3, 20. / 3, 20. / 3},
		"g = mod(i, 2); y = per(g, mean(i) + g)":         {3, 3, 3, 3},
		"g = i > 1; y = per(g, sum(i))":                  {1, 9, 9, 9},
		"x = if(i == 2, NA, i); y = max(x, 3) + 1":       {4, na, 4, 5},
		"x = if(i == 2, NA, i); y = x > 2 and i != 2":    {0, 0, 1, 1},
		"x = if(i == 2, NA, i); y ~ normal(x, 0)":        {1, na, 3, 4},
		"y = if(i > 2, normal(i, 0*sqrt(i - 3)), -1)":    {-1, -1, 3, 4},
		"y = if(i > 2, log(i - 2)/log(2), 0)":            {0, 0, 0, 1},
		"y = if(a > 5, normal(0, -a), 7)":                {7, 7, 7, 7},
		"t = i; beta = t; gamma = beta; y = gamma":       {1, 2, 3, 4},
		"`a b;#` = i; _h = 1/0; y = min(_h, `a b;#`)":    {1, 2, 3, 4},
		"y ~ binomial(i, 1); z ~ uniform(y, y); w = z*2": {1, 2, 3, 4},
	} {
		if got := mustDraw(t, specOf(data, 4, "a=2"), 0).Column("y"); !near(got, want) {
			t.Errorf("%q gives %v, want %v", data, got, want)
		}
	}
}

func TestEachDrawHasAStreamOfItsOwn(t *testing.T) {
	base := mustDraw(t, specOf("x ~ normal(0, 1); y = a*x + normal(0, 1)", 50, "a=0"), 7)
	x, e := base.Column("x"), base.Column("y")
	more := mustDraw(t, specOf("u ~ uniform(0, 1); x ~ normal(0, 1); _v = t(3); y = a*x + normal(0, s) + 0*t(4)", 50, "a=3", "s=2"), 7)
	want := make([]float64, len(x))
	for i := range want {
		want[i] = 3*x[i] + 2*e[i]
	}
	if !slices.Equal(more.Column("x"), x) || !near(more.Column("y"), want) {
		t.Error("new lines, or other parameters, moved a draw")
	}
	if !slices.Equal(more.Names, []string{"u", "x", "y"}) {
		t.Errorf("the visible columns are %q", more.Names)
	}
	twice := mustDraw(t, specOf("x = normal(0, 1) - normal(0, 1)", 50), 7).Column("x")
	next := mustDraw(t, specOf("x ~ normal(0, 1)", 50), 8).Column("x")
	if slices.Equal(x, e) || slices.Contains(twice, 0) || slices.Contains(next, x[0]) {
		t.Error("two lines, two draws of a line, or two trials share their random numbers")
	}
}

// Stored results rest on these draws, and docs/formulas.md promises their last bit on every
// processor. That they follow their laws is tested in package law.
func TestDrawsAreFrozen(t *testing.T) {
	d := mustDraw(t, specOf(`x ~ normal(1, 2)
		u = uniform(-1, 1) + laplace(0, 1)*exponential(2)
		k ~ poisson(exp(u/4) + weibull(2, 3))
		e ~ lognormal(log(1 + prev(e))/2, 1)
		g = per(ceil(i/3), binomial(20, 0.3))
		y ~ logistic(x)^3 + sqrt(e) + k*g + logit(0.3) + mean(u)`, 150), 9)
	var got []float64
	for _, column := range d.Columns {
		got = append(got, vec.Sum(column))
	}
	want := []float64{96.0530131501125, -10.964093782820871, 553, 534.1497789267098, 858, 3346.2186794197255}
	if !slices.Equal(got, want) {
		t.Errorf("the columns sum to %#v", got)
	}
}

func TestLagsGroupsAndNoiseHaveTheirLaws(t *testing.T) {
	const n = 100_000
	spec := specOf(`e ~ normal(rho*prev(e), 1)
		g = ceil(i/4)
		u = per(g, normal(0, 2))
		y ~ u
		z ~ rho*prev(z)`, n, "rho=0.6")
	spec.Grids[0].Beta, spec.Grids[0].Noise = []float64{9}, []string{"laplace"}
	d := mustDraw(t, spec, 0)
	check := func(what string, got, want, se float64) {
		if math.Abs(got-want) > 5*se {
			t.Errorf("%s is %g, want %g ± %g", what, got, want, se)
		}
	}
	for _, name := range []string{"e", "z"} {
		e := d.Column(name)
		check("the autocorrelation of "+name, stat.Correlation(e[1:], e[:n-1], nil), 0.6, math.Sqrt((1-0.36)/n))
	}
	u, noise := d.Column("u"), slices.Clone(d.Column("y"))
	for i := range u {
		noise[i] -= u[i]
		if i > 0 && (u[i] == u[i-1]) != (i%4 != 0) {
			t.Fatalf("rows %d and %d have the effects %g and %g", i, i+1, u[i-1], u[i])
		}
	}
	check("the variance of the groups", stat.Variance(u, nil), 4, 4*math.Sqrt(2.0/(n/4)))
	check("the variance of the noise", stat.Variance(noise, nil), 9, 9*math.Sqrt(5.0/n))
	if d.truths["beta"] != 9 {
		t.Errorf("the truths are %v", d.truths)
	}
}

func TestTruths(t *testing.T) {
	spec := specOf("_effect ~ normal(b, 1); y = _effect", 9, "b=2", "beta=3")
	spec.Targets = []Definition{{"ratio", "b/beta + n"}, {"sample", "mean(_effect) + b"}, {"b", "-1"}}
	d := mustDraw(t, spec, 3)
	got := []float64{d.truths["ratio"], d.truths["sample"], d.truths["b"], d.truths["beta"]}
	if want := []float64{2.0/3 + 9, stat.Mean(d.Column("y"), nil) + 2, -1, 3}; !near(got, want) {
		t.Errorf("the truths are %v, want %v", got, want)
	}
	if truths := mustDraw(t, specOf("y ~ beta*i", 3, "beta=3"), 0).truths; truths["noise_variance"] != 0.09 {
		t.Errorf("beside a parameter beta, the truths are %v", truths)
	}
}

func TestAModelIsDrawnFromAtTheDesign(t *testing.T) {
	spec := specOf("", 3, "top=4")
	spec.Model, spec.XRange, spec.Grids[0].Beta = "v ~ top*x", [2]float64{1, 2}, []float64{1e-40}
	if d := mustDraw(t, spec, 0); !near(d.Column("v"), []float64{4, 6, 8}) {
		t.Errorf("drew %v", d.Data)
	}
}

func TestGrid(t *testing.T) {
	spec := specOf("y = a", 0, "a=0.1,-1", "b=a*3", "m=2,3")
	spec.Grids[0].N = []string{"m*10", "20"}
	p, err := New(spec)
	if err != nil {
		t.Fatal(err)
	}
	scenarios, err := p.Scenarios()
	want := "[{[20 0.1 0.3 2 1] 0 } {[30 0.1 0.3 3 1] 0 } {[20 0.1 0.3 3 1] 0 } " +
		"{[20 -1 -3 2 1] 0 } {[30 -1 -3 3 1] 0 } {[20 -1 -3 3 1] 0 }]"
	if got := fmt.Sprint(scenarios); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMistakesAreNamedWithTheirPlace(t *testing.T) {
	withTarget := func(formula string) Spec {
		spec := specOf("y = i", 4)
		spec.Targets = []Definition{{"t", formula}}
		return spec
	}
	manyLines := func(count int) (data string) {
		for k := range count {
			data += fmt.Sprintf("x%d = 1;", k)
		}
		return data
	}
	for _, c := range []struct {
		spec Spec
		want string
	}{
		{specOf("x = i\ny = slop*x", 4, "slope=1"), `data line 2, column 5 of "y = slop*x": slop is not defined; did you mean slope?`},
		{specOf("x = i; y = X", 4), "line 1, column 12 of \"x = i; y = X\": X is not defined; did you mean x?"},
		{specOf("y = z; z = 1", 4), "z is not defined: set it"},
		{specOf("y = e^i", 4), "exp(...)"},
		{specOf("y ~ nromal(0, 1)", 4), `did you mean "normal"?`},
		{specOf("y ~ normal(0)", 4), "write normal(mean, sd)"},
		{specOf("y ~ normal(mean = 0, sd = 1)", 4), "without names"},
		{specOf("y ~ 1 + normal(0, 1)", 4), "column 9 of"},
		{specOf("y = 1; y = 2", 4), "defined twice"},
		{specOf("a = 1", 4, "a=1"), "defined twice"},
		{specOf("y = y + 1", 4), "only in prev(y)"},
		{specOf("y = mean(prev(y))", 4), "all rows at once"},
		{specOf("log(y) = 1", 4), "only a name"},
		{specOf("y <- 1", 4), "a data line is"},
		{specOf("y = 0 < i < 3", 4), "cannot be chained"},
		{specOf("y = i & i", 4), "write and"},
		{specOf("y ~ normal(0, 3 - i)", 4), "the sd of normal is -1 in row 4, and must be 0 or more"},
		{specOf("y ~ normal(0, sqrt(-one))", 4), "the sd of normal is NaN"},
		{specOf("y = if(i > 1, NA, poisson(-1))", 4), "the mean of poisson is -1 in row 1"},
		{specOf("y = if(i > 1, NA, log(-i))", 4), "not a number in row 1"},
		{specOf("y ~ uniform(1, 0)", 4), "lo must not be above hi"},
		{specOf("y = sqrt(2 - i)", 4), "not a number in row 3"},
		{specOf("y = 1/(i - 2)", 4), "y is infinite in row 2"},
		{specOf("y = per(i > 2, i)", 4), "differs between rows 1 and 2"},
		{specOf("y = per(i > 2, normal(i, 1))", 4), "differs between rows 1 and 2"},
		{specOf("x = if(i > 2, NA, 1); y = mean(x)", 4), "row 3 is missing"},
		{specOf("y = 1", 4, "a=b", "b=a"), "depends on itself"},
		{specOf("y = 1", 4, "pi=3"), "cannot be set"},
		{specOf("y = 1", 4, "a=1/0"), "give a finite number"},
		{specOf("y = 1", 0), "positive whole number"},
		{specOf("", 4), "nothing says how the data arise"},
		{withTarget("y"), "take its mean(y)"},
		{withTarget("mean(normal(0, 1))"), "cannot hold a draw"},
		{withTarget("NA"), "there is none"},
		{specOf(manyLines(1001), 4), "limit of 1,000"},
		{specOf(manyLines(21), 10_000_000), "limit of 200 million"},
		{specOf("y = 1", 4, "a="+strings.Repeat("1,", 400)+"1", "b="+strings.Repeat("1,", 400)+"1"), "limit of 100,000"},
	} {
		if _, err := tryDraw(c.spec, 0); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %q", c.spec.Data, err, c.want)
		}
	}
}

func FuzzDataLines(f *testing.F) {
	for _, seed := range []string{
		"x ~ uniform(-2, 2)\ny ~ bernoulli(logistic(a + x))", "g = ceil(i/2); y = per(g, normal(mean(i), a)) + t(3)",
		"y ~ a*prev(y) # c", "y = if(not bernoulli(0.5) or i >= 2, NA, negbinomial(a, 1)); `_z` = prev(prev(y))",
		"y ~ binomial(30, beta(a, 1)); z = max(poisson(12), gamma(0.1, 1), weibull(1, 2))",
	} {
		f.Add(seed, "mean(y)*a")
	}
	f.Fuzz(func(t *testing.T, data, truth string) {
		spec := specOf(data, 5, "a=0.5")
		spec.Targets = []Definition{{"t", truth}}
		d, err := tryDraw(spec, 0)
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("the error is not one plain line: %q", err)
			}
			return
		}
		again := mustDraw(t, spec, 0)
		for k, column := range d.Columns {
			if len(column) != 5 || !near(column, again.Columns[k]) || !finite(d.truths["t"]) {
				t.Fatalf("drew %v, and then %v", d, again)
			}
		}
	})
}
