package external

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/mlesim/mlesim/sim/fit"
)

var replies = []struct {
	n, p       int
	line, want string
}{
	{5, 2, `{"id": 0, "w": [1, -2e-3], "beta": 0.07, "se": [3, 4], "df": 3}`, `{"id":0,"w":[1.0,-0.002],"beta":0.07,"se":[3.0,4.0],"df":3}`},
	{5, 2, `{"id":[7],"w":[[1],[2]],"beta":[0.5],"se":{},"error":null}`, `{"id":7,"w":[1.0,2.0],"beta":0.5}`},
	{5, 1, `{"id":1e+05,"w":1.5,"se":2,"df":Infinity,"beta":null}`, `{"id":100000,"w":[1.5],"se":[2.0]}`},
	{5, 1, `{"id":0,"w":[1],"lower":[-Infinity],"upper":["Inf"]}`, `{"id":0,"w":[1.0],"lower":[-Infinity],"upper":[Infinity]}`},
	{2, 2, `{"id":0,"w":[1,2],"beta":NaN,"se":["NA",null],"df":0}`, `{"id":0,"w":[1.0,2.0]}`},
	{2, 2, `{"id":0,"w":[1,nan]}`, "failed: w holds NaN"},
	{5, 2, `{"id":0,"w":[1,null]}`, "failed: w holds NaN"},
	{5, 1, `{"id":0,"w":[1e999]}`, "failed: w holds +Inf"},
	{5, 1, `{"id":0,"w":[1],"beta":"NA"}`, "failed: beta holds NaN"},
	{5, 1, `{"id":0,"w":[1],"df":-1}`, "failed: df is -1"},
	{5, 1, `{"id":0,"error":"got \"NaN\" or NaN"}`, `failed: got "NaN" or NaN`},
	{5, 1, `{"id":[0],"error":["singular"]}`, "failed: singular"},
	{5, 1, `{"w":[1]}`, `broken: it needs the "id"`},
	{5, 1, `{"id":0.5,"w":[1]}`, `broken: it needs the "id"`},
	{5, 1, `{"id":0}`, `broken: it has neither "w" nor "error"`},
	{5, 1, `{"id":0,"w":["1"]}`, `broken: "w" must hold only numbers`},
	{5, 1, `{"id":0,"w":{"a":1}}`, `broken: "w" must hold only numbers`},
	{5, 1, `{"id":0,"w":[1],"beta":[1,2]}`, `broken: "beta" must be one number`},
	{5, 2, `{"id":0,"w":[1,2],"se":[1]}`, `broken: "se" has length 1`},
	{5, 1, `{"id":0,"w":[1],"lower":[0]}`, `broken: "lower" and "upper" must come together`},
	{5, 1, `{'id': 0, 'w': [1]}`, "broken: it is not JSON, which has double quotes"},
	{5, 1, `{`, "broken: it is not a whole JSON object"},
}

func describe(line string, s size) string {
	r, err := parseReply([]byte(line), false)
	if err == nil {
		err = r.checkLengths(shape{size: s})
	}
	if err != nil {
		return "broken: " + err.Error()
	}
	e, err := r.estimate(s)
	if err != nil {
		return "failed: " + err.Error()
	}
	return string(AppendReply(nil, r.id, e))
}

func TestReplies(t *testing.T) {
	for _, tt := range replies {
		if got := describe(tt.line, size{tt.n, tt.p}); !strings.HasPrefix(got, tt.want) {
			t.Errorf("%s\n got %s\nwant %s", tt.line, got, tt.want)
		}
	}
}

func TestRequestKeepsEveryBit(t *testing.T) {
	type request struct {
		ID, Degree int
		Level      float64
		X, Y       []float64
	}
	want := request{4, 2, 0.95, []float64{2018, 1e15, 1e300, -1}, []float64{1.0 / 3, math.SmallestNonzeroFloat64, -1e-7, 0}}
	line := AppendRequest(nil, 4, fit.Data{X: want.X, Y: want.Y, Degree: 2})
	var got request
	if err := json.Unmarshal(line, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s was read as %v, %v", line, got, err)
	}
	if !strings.Contains(string(line), "[2018.0,1e+15,") {
		t.Errorf("%s holds an x that Python would read as an integer", line)
	}
}

// Whatever a program writes, the outcome is fit for a terminal, and an
// accepted reply is finite and means the same when written out again.
func FuzzReply(f *testing.F) {
	for _, tt := range replies {
		f.Add(tt.line, uint8(tt.n), uint8(tt.p-1))
	}
	f.Fuzz(func(t *testing.T, line string, n, degree uint8) {
		s := size{int(n), int(degree) + 1}
		got := describe(line, s)
		if strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Fatalf("unsafe for a terminal: %q", got)
		}
		if got[0] != '{' {
			return
		}
		if again := describe(got, s); again != got {
			t.Fatalf("%s became %s", got, again)
		}
		if r, _ := parseReply([]byte(got), false); len(r.w) != s.p || slices.ContainsFunc(r.w, notFinite) {
			t.Fatalf("accepted w = %v", r.w)
		}
	})
}

func TestARequestWithAMatrix(t *testing.T) {
	r := Request{
		Matrix: [][]float64{{1, 2}, {3, 0.5}}, Y: []float64{1, 0}, Weights: []float64{2, 0},
		Cluster: []int{7, 0}, New: [][]float64{{4, 5}},
	}
	const want = `{"id":3,"intercept":false,"level":0.95,"matrix":[[1.0,2.0],[3.0,0.5]],"y":[1.0,0.0],` +
		`"weights":[2.0,0.0],"cluster":[7,0],"new":[[4.0,5.0]]}`
	if got := string(r.AppendLine(nil, 3)); got != want {
		t.Errorf("got %s", got)
	}
	for line, want := range map[string]string{
		`{"id":0,"w":[1,2],"p_values":[0.5,NaN],"predicted":3}`: "",
		`{"id":0,"w":[0,1,2]}`:                      `"intercept" is false, so it needs 2`,
		`{"id":0,"w":[1,2],"p_values":[1]}`:         `"p_values" has length 1`,
		`{"id":0,"w":[1,2],"predicted":[1,2]}`:      `one for each row of "new"`,
		`{"id":0,"w":[1,2],"prediction_lower":[1]}`: "must come together",
	} {
		got, err := parseReply([]byte(line), true)
		if err == nil {
			err = got.checkLengths(shape{size: size{2, r.P()}, newRows: 1, matrix: true})
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) || got.unknown != "" {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
