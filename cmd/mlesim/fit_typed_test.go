package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report"
)

const (
	decayFile  = "../../docs/examples/decay.csv"
	decayModel = "y ~ a*exp(-k*t) + c"
)

// typedJSON spells out the keys that scripts rely on, beyond those of fitJSON.
type typedJSON struct {
	fitJSON
	Format     string
	Names      []string
	PValues    []float64 `json:"p_values"`
	R2         float64
	AdjR2      float64 `json:"adj_r2"`
	Chi2, AIC  float64
	Covariance [][]float64
	AtBound    []bool `json:"at_bound"`
	Derived    []struct {
		Name                    string
		Value, SE, Lower, Upper float64
	}
	Dropped      int
	Group, Error string
	Groups       []typedJSON
	Warnings     []string
}

func typedFit(t *testing.T, status int, path string, flags ...string) (f typedJSON) {
	t.Helper()
	got := mlesim(t, append([]string{"fit", path, "--format", "json"}, flags...)...)
	if err := json.Unmarshal([]byte(got.stdout), &f); err != nil || got.status != status {
		t.Fatalf("status %d, %v: %s", got.status, err, got.stderr)
	}
	return f
}

func tableFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// The figures are from nls in R, whose own convergence limits them to seven digits.
func TestFormulaFitsMatchR(t *testing.T) {
	f := typedFit(t, 0, decayFile, "--model", decayModel, "--weight-col", "w", "--target", "half=log(2)/k")
	wantDigits(t, 7, f.W, 10.19632978, 0.2311342379, -0.18823284)
	wantDigits(t, 7, f.SE, 0.2163741843, 0.01193818203, 0.1173055846)
	wantDigits(t, 6, f.PValues, 4.546613675e-11, 5.257593692e-08, 0.1472412749)
	wantDigits(t, 6, []float64{f.LogLik, f.AIC, f.Covariance[0][1]}, 2.985684875, 2.028630251, 0.0007772046516)
	half := f.Derived[0]
	wantDigits(t, 7, []float64{half.Value, half.SE, half.Upper}, 2.998894438, 0.1548941776, 3.356081052)
	if !slices.Equal(f.Names, []string{"a", "k", "c"}) || f.N != 11 || f.Format != "mlesim-result/2" {
		t.Errorf("names %q, n = %d, format %s", f.Names, f.N, f.Format)
	}

	f = typedFit(t, 0, decayFile, "--model", decayModel, "--sigma-col", "sd", "--start", "k=1")
	wantDigits(t, 7, f.W, 10.27033047, 0.2330589732, -0.1799143367)
	wantDigits(t, 7, f.SE, 0.3247592978, 0.0116201325, 0.07343368049)
	wantDigits(t, 9, []float64{f.Chi2, f.LogLik, f.AIC}, 4.893126823, 5.786184625, 6-2*5.786184625)

	f = typedFit(t, 0, decayFile, "--model", decayModel, "--lower", "c=0", "--upper", "10,Inf,Inf")
	wantDigits(t, 7, append(f.W, f.RSS), 10, 0.2404149278, 0, 0.5728273757)
	wantDigits(t, 7, f.SE, 0.2271187479, 0.01385978952, 0.149840648)
	if !slices.Equal(f.AtBound, []bool{true, false, true}) || !strings.Contains(f.Warnings[0], "a = 10 and c = 0") {
		t.Errorf("at_bound is %v, with the warnings %q", f.AtBound, f.Warnings)
	}
}

// The figures are from lm, glm and the package sandwich.
func TestLinearFitsMatchR(t *testing.T) {
	parabola := []string{"--x-col", "t", "--degree", "2", "--weight-col", "w"}
	f := typedFit(t, 0, decayFile, parabola...)
	wantDigits(t, 12, f.W, 8.18098279505032, -0.98643909849949, 0.02730521949192)
	wantDigits(t, 12, f.SE, 0.560575867886785, 0.113481548254564, 0.004602994921594)
	wantDigits(t, 12, []float64{f.R2, f.AdjR2, f.LogLik}, 0.9466335302256, 0.9332919127820, -12.3796424941351)
	f = typedFit(t, 0, decayFile, append(parabola, "--estimator", "hc3")...)
	wantDigits(t, 12, f.SE, 1.05396147365039, 0.36541173716201, 0.02168718405013)
	f = typedFit(t, 0, decayFile, append(parabola, "--estimator", "cluster:lab", "--target", "v=-w1/(2*w2)")...)
	wantDigits(t, 12, f.SE, 0.611990905769624, 0.115130293000348, 0.004532177589665)
	wantDigits(t, 11, f.PValues, 0.0009049166210921, 0.0033414206491953, 0.0091658901942088)
	wantDigits(t, 12, []float64{f.Derived[0].Value, f.Derived[0].SE}, 18.0631966498434, 0.9605232362243)

	f = typedFit(t, 0, decayFile, "--x-col", "t", "--no-intercept")
	wantDigits(t, 12, []float64{f.R2, f.AdjR2}, 0.01999812732638, -0.06909295200758)
	if f.Format != "mlesim-result/1" {
		t.Errorf("a fit that the first format holds is stored as %s", f.Format)
	}
	f = typedFit(t, 0, decayFile, "--model", "log(y) ~ a + b*t", "--where", "y > 0 and t <= 12")
	wantDigits(t, 12, append(f.W, f.SE...), 2.352272492459071, -0.256121622017817, 0.044981284268584, 0.006977780512635)

	f = typedFit(t, 0, decayFile, "--model", "w ~ poisson(exp(a + b*t))")
	wantDigits(t, 7, append(f.W, f.SE...), 0.47872379842784, 0.02739627562812, 0.33225518182951, 0.02632120510420)
	wantDigits(t, 7, append(f.PValues, f.AIC), 0.14963223547454, 0.29794782803219, 43.51309926856975)
}

// Each table has y = 1 + 2x exactly in the columns that are meant.
func TestAModelFindsItsColumns(t *testing.T) {
	const wide = "u,v,x,z\n1,3,9,1\n2,5,4,0\n4,9,7,5\n"
	for _, c := range []struct{ table, flags string }{
		{"v,S\n3,1\n5,2\n9,4\n", "--model|a+b*S"},
		{"v,S\n3,1\n5,2\n9,4\n", "--model|w0+w1*s"},
		{"1 3\n2 5\n4 9\n", "--model|y ~ a+b*x"},
		{"0 1 3\n0 2 5\n1 4 9\n", "--model|a+b*x2+0*x1|--x-col|1,2|--y-col|3"},
		{"v\n3\n5\nNA\n9\n", "--model|v ~ a+b*i"},
		{"dose,response,sd\n1,3,1\n2,5,2\n4,9,3\n", "--sigma-col|sd"},
		{"\"mass, dry\",v,z\n1,3,0\n2,5,0\n4,9,1\n", "--x-col|mass, dry|--y-col|v"},
		{"w1,w2,y\n1,1,3\n1,2,5\n1,4,9\n", "--model|a*w1+b*w2"},
		{"x,w0,y\n1,7,3\n2,8,5\n4,1,9\n", "--model|w0+w1*x"},
		{wide, "--model|w0+w1*x|--x-col|u|--y-col|v"},
		{wide, "--model|y+z-z ~ a+b*U|--x-col|U|--y-col|2"},
		{wide + "5,0,0,0\n", "--model|v ~ a+b*u|--where|x > 0"},
	} {
		t.Run(c.flags, func(t *testing.T) {
			wantDigits(t, 12, typedFit(t, 0, tableFile(t, c.table), strings.Split(c.flags, "|")...).W, 1, 2)
		})
	}
}

func TestOneFitForEachGroup(t *testing.T) {
	path := tableFile(t, "plate,well,x,A,B\n"+
		"p,1,0,1,2\np,2,0,5,NA\np,1,1,3,5\np,2,1,4,1\np,1,2,5,8\nq,1,0,7,7\nq,1,1,7,6\n")
	f := typedFit(t, exitFailed, path, "--by-col", "plate,well", "--y-col", "A,B")
	var got []string
	for _, g := range f.Groups {
		got = append(got, fmt.Sprint(g.Group, g.W, g.Error != ""))
	}
	want := []string{
		"p/1/A[1 2] false", "p/2/A[5 -1] false", "q/1/A[7 0] false",
		"p/1/B[2 3] false", "p/2/B[] true", "q/1/B[7 -1] false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	f = typedFit(t, 0, decayFile, "--x-col", "t", "--by-col", "lab", "--where", "mod(i, 4) == 2")
	if len(f.Groups) != 1 || f.Groups[0].Group != "south" {
		t.Fatalf("the groups are %+v", f.Groups)
	}
	wantDigits(t, 12, f.Groups[0].W, 7.0072847682119, -0.5009933774834)
}

func TestAFitSaysWhatIsWrongWithIt(t *testing.T) {
	enzyme := tableFile(t, "x,y\n0.002,34\n0.004,62\n0.01,120\n0.02,182\n0.05,255\n0.1,296\n0.3,330\n1,345\n")
	counts := tableFile(t, "y\n0\n0\n1\n0\n14\n2\n0\n25\n1\n0\n")
	for _, c := range []struct{ path, flags, want string }{
		{enzyme, "--model|V*x/(K+x)", ""},
		{enzyme, "--model|V*x/(K+x)|--start|300,0.02", ""},
		{enzyme, "--model|V*x/(K+x)|--start|K=-0.07", "better fit|worse than a constant|pole among the data"},
		{decayFile, "--model|y ~ a*t", "worse than a constant"},
		{decayFile, "--model|y ~ a*exp(-k*t)|--sigma-col|sd", ""},
		{decayFile, "--model|y ~ a|--sigma-col|sd", "scatter more than their SDs"},
		{decayFile, "--model|y ~ a*exp(-k*t)|--sigma-col|w|--where|w > 0", "scatter less than their SDs"},
		{decayFile, "--model|y ~ a*exp(-k*time)", "names no column as its x"},
		{counts, "--model|poisson(m)", "scatter more than the fitted law"},
		{counts, "--model|negbinomial(m, size)", ""},
		{counts, "--model|poisson(m)|--target|r=log(-m)", "no finite value of r"},
	} {
		warnings := strings.Join(typedFit(t, 0, c.path, strings.Split(c.flags, "|")...).Warnings, "\n")
		for want := range strings.SplitSeq(c.want, "|") {
			if !strings.Contains(warnings, want) || want == "" && warnings != "" {
				t.Errorf("%s: got the warnings %q, want %q", c.flags, warnings, want)
			}
		}
	}
}

func TestAFitThatCannotBeMadeSaysWhy(t *testing.T) {
	years := tableFile(t, "x,y\n2014,3\n2015,4.1\n2016,5.4\n2017,7.5\n2018,9.9\n")
	separated := tableFile(t, "x,y\n1,0\n2,0\n3,1\n4,1\n")
	logged := tableFile(t, "x y\n2024-01-30 10:00 1\n2024-01-31 11:00 2\n2024-02-01 10:00 3\n")
	dated := tableFile(t, "x,y\n2020-03-01,3\n2020-03-05,4\n2020-03-09,6\n2020-03-20,7\n")
	for _, c := range []struct {
		path, flags string
		status      int
		want        string
	}{
		{years, "--model|a*exp(b*x)", exitUsage, "subtract 2014"},
		{separated, "--model|bernoulli(logistic(a+b*x))", exitFailed, "separated.*--estimator firth"},
		{decayFile, "--model|y ~ gamma(a, b)", exitUsage, "on line 13,.*-0.2"},
		{decayFile, "--model|log(y) ~ a+b*t", exitUsage, "on line 13, log(y) is NaN"},
		{decayFile, "--model|y ~ a+b*log(t)", exitUsage, "on line 2,.*t = 0"},
		{decayFile, "--x-col|t|--weight-col|y", exitUsage, "on line 13,.*0 or more"},
		{decayFile, "--x-col|t|--sigma-col|w", exitUsage, "on line 7,.*above 0"},
		{decayFile, "--x-col|t|--where|t > 99", exitUsage, "no row is left"},
		{decayFile, "--x-col|t|--where|sqrt(y) > 1", exitUsage, "no value on line 13"},
		{decayFile, "--model|y ~ a*t|--start|b=1", exitUsage, `unknown parameter "b"`},
		{decayFile, "--model|y ~ a*t^b|--lower|1", exitUsage, "one value for each of a, b"},
		{decayFile, "--model|y ~ a*t^b|--lower|b=2|--start|b=1", exitUsage, "outside its bounds"},
		{decayFile, "--model|y ~ a*t|--target|a=2*a", exitUsage, "is taken"},
		{decayFile, "--model|y ~ a*t|--estimator|firth", exitUsage, "with a law"},
		{decayFile, "--model|y ~ a*t|--estimator|t|--weight-col|w", exitUsage, "are for least squares"},
		{decayFile, "--model|w ~ poisson(m)|--sigma-col|sd", exitUsage, "not for a law"},
		{decayFile, "--model|w ~ a*t|--y-col|sd", exitUsage, "another column"},
		{logged, "--degree|1", exitUsage, "line 2 has 3 cells.*join a date to its time"},
		{dated, "--where|x < 2020-03-10", exitUsage, "2020-03-10 for arithmetic.*days since 2020-03-01"},
		{dated, "--model|y ~ a + b*(x - 2020/3/5)", exitUsage, "--model would take 2020/3/5"},
		{dated, "--where|x < 2020-03-10 14:00", exitUsage, "a date in days"},
		{decayFile, `--x-col|t|--where|lab == "north"`, exitUsage, "numbers only.*--by-col"},
		{decayFile, "--x-col|t|--where|w = 1", exitUsage, "write =="},
		{decayFile, "--model|y ~ t + w", exitUsage, "nothing to fit.*--x-col"},
		{decayFile, "--model|y ~ A*sin(w0*t)", exitUsage, "rename w0"},
		{decayFile, "--model|w ~ binomial(w + t, p)", exitUsage, `"w" on both sides`},
	} {
		got := mlesim(t, append([]string{"fit", c.path}, strings.Split(c.flags, "|")...)...)
		for want := range strings.SplitSeq(c.want, ".*") {
			if got.status != c.status || !strings.Contains(got.stderr, want) {
				t.Errorf("%s: status %d and %q, want %d and %q", c.flags, got.status, got.stderr, c.status, want)
			}
		}
	}
}

func TestSDsOfATransformedResponseAreQuestioned(t *testing.T) {
	for model, isQuestioned := range map[string]bool{"log(y) ~ a + b*t": true, "y ~ a + b*t": false} {
		got := mlesim(t, "fit", decayFile, "--model", model, "--sigma-col", "sd", "--where", "y > 0")
		if got.status != 0 || strings.Contains(got.stderr, `took "sd" as the SD of log(y)`) != isQuestioned {
			t.Errorf("%s: status %d and %q", model, got.status, got.stderr)
		}
	}
}

// Two parameters meet two shares exactly, and there the standard error is √(p(1−p)/n).
func TestABinomialIsPicturedAsShares(t *testing.T) {
	path := tableFile(t, "total,dose,dead\n10,1,2\n40,3,30\n")
	flags := []string{"fit", path, "--model", "dead ~ binomial(total, logistic(a + b*dose))", "--format"}
	var f struct {
		Picture struct{ X, Y, Curve, Upper []float64 }
	}
	if err := json.Unmarshal([]byte(mlesim(t, append(flags, "json")...).stdout), &f); err != nil {
		t.Fatal(err)
	}
	p, last := f.Picture, len(f.Picture.Curve)-1
	if last < 0 {
		t.Fatal("there is no curve")
	}
	wantDigits(t, 12, append(p.X, p.Y...), 1, 3, 0.2, 0.75)
	wantDigits(t, 5, []float64{p.Curve[0], p.Curve[last], p.Upper[last]},
		0.2, 0.75, 0.75+1.959964*math.Sqrt(0.75*0.25/40))
	if page := mlesim(t, append(flags, "html")...).stdout; !strings.Contains(page, "The curve is the chance in") {
		t.Error("the page has no curve of the chance")
	}
}

// Each SD is exact. That of a line is the fit's own standard error, that of a Poisson
// mean √(m/n), and half of a normal estimate is moved to a bound at its truth.
func TestTrialsDrawFromTheFit(t *testing.T) {
	for _, c := range []struct {
		flags, target string
		sdOverSE      float64
	}{
		{"--model|y ~ alpha + beta*t|--weight-col|w", "beta", 1},
		{"--model|y ~ a + b*t|--sigma-col|sd|--target|end=a+24*b", "end", 1},
		{"--x-col|t|--target|s=w0+w1|--by-col|lab", "s", 1},
		{"--model|sqrt(w) ~ w0 + w1*i", "w1", 1},
		{"--model|w ~ poisson(m)", "m", 1},
		{"--model|y ~ m|--sigma-col|sd|--lower|m=5", "m", math.Sqrt(0.5 - 0.5/math.Pi)},
	} {
		got := mlesim(t, append([]string{"fit", decayFile, "--trials=4000", "--format=json"},
			strings.Split(c.flags, "|")...)...)
		r, err := experiments.ReadResult(strings.NewReader(got.stdout))
		if err != nil || got.status != 0 {
			t.Fatalf("%s: status %d, %v: %s", c.flags, got.status, err, got.stderr)
		}
		for _, g := range r.Fits() {
			se := slices.Clone(g.SE)
			names := slices.Clone(g.Names)
			for _, d := range g.Derived {
				names, se = append(names, d.Name), append(se, d.SE)
			}
			want := c.sdOverSE * float64(se[slices.Index(names, c.target)])
			sd := g.Simulation.Rows[slices.IndexFunc(g.Simulation.Rows, func(row experiments.Row) bool {
				return row.Target == c.target && row.Measure == experiments.SD
			})]
			if !(math.Abs(float64(sd.Value)-want) < 5*float64(sd.MCSE)) {
				t.Errorf("%s: the SD of %s is %v ± %v, want %v", c.flags, c.target, sd.Value, sd.MCSE, want)
			}
		}
		for _, format := range report.Formats() {
			var page strings.Builder
			if err := report.Write(&page, r, format, report.Options{}); err != nil || page.Len() == 0 {
				t.Errorf("%s: as %s: %v", c.flags, format, err)
			}
		}
	}
}
