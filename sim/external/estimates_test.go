package external

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode"

	"github.com/mlesim/mlesim/sim/trial"
)

// describeFits writes each fit as "method/target estimate se(df) [lower upper] p", without what it lacks.
func describeFits(fits []Fit, digits int) string {
	var texts []string
	for _, f := range fits {
		text := strings.Trim(f.Method+"/"+f.Target, "/")
		if f.Err != nil {
			texts = append(texts, strings.TrimSpace(text+" failed: "+f.Err.Error()))
			continue
		}
		text += fmt.Sprintf(" %.*g", digits, f.Estimate.Value())
		if se, df := f.Estimate.SE(); !math.IsNaN(se) {
			text += fmt.Sprintf(" %.*g(%g)", digits, se, df)
		}
		if lower, upper := f.Estimate.Limits(); !math.IsNaN(lower) {
			text += fmt.Sprintf(" [%.*g %.*g]", digits, lower, digits, upper)
		}
		if p := f.Estimate.P(); !math.IsNaN(p) {
			text += fmt.Sprintf(" p=%.*g", digits, p)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "; ")
}

func readFits(line string, methods ...string) (fits []Fit, oddKey string, err error) {
	c := estimates{methods: methods, reply: func(_ int, got []Fit) { fits = got }}
	a, err := c.parse([]byte(line))
	if err == nil {
		err = a.deliver()
	}
	return fits, a.oddKey, err
}

var fitReplies = []struct{ methods, fits, want string }{
	{"", `[{"target":"d","estimate":0.9,"se":0.4,"df":11.2,"p":0.046}]`, "d 0.9 0.4(11.2) p=0.046"},
	{"", `[{"target":["d"],"estimate":[1],"se":[2],"df":{},"p":null}]`, "d 1 2(+Inf)"},
	{"", `{"target":"d","estimate":1,"lower":-Infinity,"upper":"Inf"}`, "d 1 [-Inf +Inf]"},
	{"", `[{"target":"d","estimate":1,"se":NaN,"method":"Welch"},{"target":"e","estimate":NA}]`,
		"d 1; e failed: the estimate is NaN"},
	{"", `[{"target":"d","estimate":1,"se":2,"lower":0,"upper":null}]`, "d 1 2(NaN)"},
	{"", `[{"target":"d","estimate":1,"se":2,"df":0}]`, "d 1 2(NaN)"},
	{"", `[{"target":"d","estimate":1,"se":-2}]`, "d failed: se is -2"},
	{"", `[{"target":"d","estimate":1,"df":-2}]`, "d failed: df is -2"},
	{"", `[{"target":"d","estimate":1,"p":1.5}]`, "d failed: p is 1.5"},
	{"", `[{"target":"d","estimate":1,"lower":2,"upper":0}]`, "d failed: lower is 2, above upper, 0"},
	{"", `[],"error":"no\u001b way"`, "failed: no� way"},
	{"", `[]`, ""},
	{"a b", `[{"method":"a","target":"d","estimate":1},{"method":"b","error":"singular"}]`,
		"a/d 1; b failed: singular"},
	{"", `[{"target":"d","estimate":1,"stderr":2}]`, `d 1 sends the key "stderr"`},

	{"", `[{"target":"d","estimate":1},{"target":"d","estimate":2}]`, `broken: it has the target "d" twice`},
	{"a b", `[{"target":"d","estimate":1}]`, `broken: a fit has the "method" "", and must name one`},
	{"", `[{"estimate":1}]`, `broken: each fit needs a "target"`},
	{"", `[{"target":"d","value":1}]`, `broken: each fit needs a "target"`},
	{"", `[null]`, `broken: each fit needs a "target"`},
	{"", `[{"target":3,"estimate":1}]`, `broken: "target" must be one name`},
	{"", `[{"target":"d","estimate":[1,2]}]`, `broken: "estimate" must be one number`},
	{"", `[{"target":"d","estimate":"big"}]`, `broken: "estimate" must hold only numbers`},
	{"", `[{"target":"d","estimate":1,"lower":0}]`, `broken: "lower" and "upper" must come together`},
	{"", `[1]`, `broken: "fits" must be a list of objects`},
}

func TestRepliesWithFits(t *testing.T) {
	for _, tt := range fitReplies {
		fits, oddKey, err := readFits(`{"id":0,"fits":`+tt.fits+`}`, strings.Fields(tt.methods)...)
		got := strings.TrimSpace(describeFits(fits, 6) + " " + oddKey)
		if err != nil {
			got = "broken: " + err.Error()
		}
		if got != tt.want && (err == nil && oddKey == "" || !strings.HasPrefix(got, tt.want)) {
			t.Errorf("%s\n got %s\nwant %s", tt.fits, got, tt.want)
		}
	}
}

func readSample(line string) (s GeneratorReply, err error) {
	c := samples{reply: func(_ int, got GeneratorReply) { s = got }}
	a, err := c.parse([]byte(line))
	if err == nil {
		err = a.deliver()
	}
	return s, err
}

func describeSample(s GeneratorReply) string {
	if s.Err != nil {
		return "failed: " + s.Err.Error()
	}
	return fmt.Sprint(s.Names, s.Columns, s.Truths)
}

var sampleReplies = map[string]string{
	`"data":{"y":[1,null,NA],"g":[true,false,2]},"truth":{"ate":[0.41]}`: "[y g] [[1 NaN NaN] [1 0 2]] map[ate:0.41]",

	`"data":{"y":3}`:                     "[y] [[3]] map[]",
	`"data":{"y":[]},"truth":[]`:         "[y] [[]] map[]",
	`"error":"no"`:                       "failed: no",
	`"data":[{"y":1}]`:                   `it needs "data", with a list for each column`,
	`"data":{}`:                          `it needs "data"`,
	`"data":{"y":[1],"y":[2]}`:           `a column is named "y"`,
	`"data":{"y":[1],"x":[1,2]}`:         `the column "x" has 2 values, and "y" has 1`,
	`"data":{"y":["a"]}`:                 `the column "y" must hold only numbers`,
	`"data":{"y":[[1,2],[3,4]]}`:         `the column "y" must be a plain list`,
	`"data":{"y":1},"truth":2`:           `"truth" must give a number for each name`,
	`"data":{"y":1},"truth":{"a":[1,2]}`: `the truth of "a" must be one number`,
}

func TestRepliesWithData(t *testing.T) {
	for reply, want := range sampleReplies {
		s, err := readSample(`{"id":0,` + reply + `}`)
		got := describeSample(s)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s\n got %s\nwant %s", reply, got, want)
		}
	}
}

func TestRequestsForAnyData(t *testing.T) {
	d := trial.Data{Names: []string{"g", `y"`}, Columns: [][]float64{{0, 1, 1e15}, {0.3, 1.0 / 3, math.NaN()}}}
	c := estimates{data: func(int) (trial.Data, int32, bool) { return d, 8213, true }}
	got, _ := c.appendRequest(nil, 2)
	want := `{"id":2,"seed":8213,"level":0.95,"data":{"g":[0,1,1e+15],"y\"":[0.3,0.3333333333333333,null]}}`
	if string(got) != want+"\n" {
		t.Errorf("got %s", got)
	}
	d.Columns[0][0] = math.Inf(1)
	if _, err := c.appendRequest(nil, 2); err == nil {
		t.Error("infinity was sent")
	}
	g := samples{request: GeneratorRequest{30, []string{"rho", "k"}, []float64{0.5, 2}, func(int) int32 { return 8213 }}}
	got, _ = g.appendRequest(nil, 0)
	if string(got) != `{"id":0,"seed":8213,"n":30,"set":{"rho":0.5,"k":2}}`+"\n" {
		t.Errorf("got %s", got)
	}
}

// Whatever a program writes, an error is fit for a terminal, an accepted
// estimate is sound, and accepted columns are equally long.
func FuzzReplyForAnyData(f *testing.F) {
	for _, tt := range fitReplies {
		f.Add(`{"id":0,"fits":`+tt.fits+`}`, tt.methods)
	}
	for reply := range sampleReplies {
		f.Add(`{"id":0,`+reply+`}`, "")
	}
	f.Fuzz(func(t *testing.T, line, methods string) {
		fits, oddKey, fitErr := readFits(line, strings.Fields(methods)...)
		s, sampleErr := readSample(line)
		shown := fmt.Sprint(oddKey, fitErr, sampleErr, s.Err)
		for _, fit := range fits {
			shown += fmt.Sprint(fit.Err)
			se, df := fit.Estimate.SE()
			lower, upper := fit.Estimate.Limits()
			unsound := fit.Target == "" || notFinite(fit.Estimate.Value()) || se < 0 || df <= 0 || lower > upper
			if fit.Err == nil && unsound {
				t.Fatalf("accepted %+v", fit)
			}
		}
		if strings.ContainsFunc(shown, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Fatalf("unsafe for a terminal: %q", shown)
		}
		for _, column := range s.Columns {
			if len(column) != len(s.Columns[0]) || len(s.Names) != len(s.Columns) {
				t.Fatalf("accepted %v", s)
			}
		}
	})
}
