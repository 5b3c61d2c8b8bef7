package external

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/sim/trial"
)

// A Fit is one part of a reply: an estimate, or why there is none.
type Fit struct {
	// A failure without a Target is that of the whole Method, and one without
	// either is that of the whole trial.
	Method, Target string
	Estimate       trial.Estimate
	Err            error
}

// EstimateBatch is [Program.FitBatch] for any data and targets. data also gives
// the seed of the program's own draws, and ends the batch early by returning false.
// If methods are listed, each estimate names one of them; if not, none names any.
//
// The process of a function serves the later batches of the same goroutine of
// a run too, and ends with that run.
func (p *Program) EstimateBatch(ctx context.Context, methods []string, count int,
	data func(i int) (d trial.Data, seed int32, ok bool), reply func(i int, fits []Fit)) error {
	c := &estimates{function: functionOf(p.Command), methods: methods, data: data, reply: reply}
	return p.converse(ctx, &batch{role: "estimator", count: count, codec: c, function: c.function})
}

// estimates is the codec of requests to estimate any targets from named columns.
type estimates struct {
	function *function
	methods  []string
	data     func(int) (trial.Data, int32, bool)
	reply    func(int, []Fit)
}

func (c *estimates) appendRequest(b []byte, id int) ([]byte, error) {
	d, seed, ok := c.data(id)
	if !ok {
		return nil, errNoMore
	}
	for k, column := range d.Columns {
		if slices.ContainsFunc(column, func(v float64) bool { return math.IsInf(v, 0) }) {
			return nil, fmt.Errorf("the column %q holds an infinite value", d.Names[k])
		}
		if c.function != nil && len(column) != len(d.Columns[0]) {
			return nil, fmt.Errorf("the columns %q and %q differ in length, so they make no data frame",
				d.Names[0], d.Names[k])
		}
	}
	level := cmp.Or(d.Level, 0.95)
	if c.function != nil {
		return c.function.appendCall(b, call{"estimate", id, seed, level, d.Names, d.Columns}), nil
	}
	b = fmt.Appendf(b, `{"id":%d,"seed":%d,"level":%v,"data":{`, id, seed, level)
	for k, column := range d.Columns {
		b = append(appendKey(b, k, d.Names[k]), '[')
		for row, v := range column {
			b = appendCell(appendComma(b, row), v)
		}
		b = append(b, ']')
	}
	return append(b, "}}\n"...), nil
}

// appendComma appends what goes before the item at a place in a list.
func appendComma(b []byte, place int) []byte {
	if place == 0 {
		return b
	}
	return append(b, ',')
}

func appendKey(b []byte, place int, name string) []byte {
	quoted, _ := json.Marshal(name) // text always has a form
	return append(append(appendComma(b, place), quoted...), ':')
}

// appendCell writes a whole number without a point, since it may be a count or a group.
func appendCell(b []byte, v float64) []byte {
	switch {
	case math.IsNaN(v):
		return append(b, "null"...)
	case v == math.Trunc(v) && math.Abs(v) < 1e15:
		return strconv.AppendInt(b, int64(v), 10)
	}
	return appendNumber(b, v)
}

func (c *estimates) parse(text []byte) (answer, error) {
	e, err := parseEnvelope(text)
	if err != nil {
		return answer{}, err
	}
	fits, oddKey, err := c.fitsOf(e)
	return answer{id: e.id, oddKey: oddKey, deliver: func() error {
		c.reply(e.id, fits)
		return nil
	}}, err
}

func (c *estimates) fitsOf(e envelope) (fits []Fit, oddKey string, err error) {
	if e.failure != "" {
		return []Fit{{Err: errors.New(e.failure)}}, "", nil
	}
	items, err := parseObjects(e.fields.take("fits"))
	if err != nil {
		return nil, "", err
	}
	oddKey = e.fields.oddKey("a reply may hold id, fits and error")
	seen := map[[2]string]bool{}
	for _, item := range items {
		f, err := c.parseFit(item)
		if err != nil {
			return nil, "", err
		}
		if key := [2]string{f.Method, f.Target}; f.Target != "" && seen[key] {
			return nil, "", fmt.Errorf("it has the target %q twice; if those are of several methods, name the "+
				`"method" of each, and list them as the estimator's methods`, excerpt(f.Target))
		}
		seen[[2]string{f.Method, f.Target}] = true
		fits = append(fits, f)
		const allowed = "a fit may hold method, target, estimate, se, df, lower, upper, p and error"
		oddKey = cmp.Or(oddKey, item.oddKey(allowed))
	}
	return fits, oddKey, nil
}

// parseObjects reads the list of fits. A list of one may be a bare object.
func parseObjects(raw []byte) ([]object, error) {
	if len(raw) == 0 {
		return nil, errors.New(`it has neither "fits" nor "error"`)
	}
	if absent(raw) {
		return nil, nil
	}
	if raw[0] == '{' {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	var items []object
	if json.Unmarshal(raw, &items) != nil {
		return nil, errors.New(`"fits" must be a list of objects, such as [{"target":"b","estimate":0.9}]`)
	}
	return items, nil
}

func (c *estimates) parseFit(item object) (f Fit, err error) {
	f.Target, err = parseName(item, "target")
	if err != nil {
		return f, err
	}
	// broom calls the name of a test its method, so that counts only where some are listed.
	method, err := parseName(item, "method")
	if len(c.methods) > 0 {
		f.Method = method
	}
	failure := parseFailure(item.take("error"))
	switch {
	case err != nil:
		return f, err
	case len(c.methods) > 0 && !slices.Contains(c.methods, method):
		return f, fmt.Errorf(`a fit has the "method" %q, and must name one of those listed: %s`,
			excerpt(method), excerpt(strings.Join(c.methods, ", ")))
	case failure != "":
		clear(item)
		f.Err = errors.New(failure)
		return f, nil
	case f.Target == "" || item["estimate"] == nil:
		return f, errors.New(`each fit needs a "target" and an "estimate", or an "error"`)
	case (item["lower"] == nil) != (item["upper"] == nil):
		return f, errors.New(`"lower" and "upper" must come together; one may be infinite`)
	}
	var n numbers
	for _, field := range []struct {
		key   string
		value *float64
	}{{"estimate", &n.estimate}, {"se", &n.se}, {"df", &n.df}, {"lower", &n.lower}, {"upper", &n.upper}, {"p", &n.p}} {
		*field.value, err = parseScalar(item, field.key)
		if err != nil {
			return f, err
		}
	}
	f.Err = n.check()
	if f.Err == nil {
		f.Estimate = n.asEstimate()
	}
	return f, nil
}

// parseName takes a text, which may be wrapped in a list.
func parseName(item object, key string) (string, error) {
	raw := item.take(key)
	var names [1]string
	if absent(raw) || json.Unmarshal(raw, &names[0]) == nil {
		return names[0], nil
	}
	var list []string
	if json.Unmarshal(raw, &list) != nil || len(list) != 1 {
		return "", fmt.Errorf("%q must be one name, but is %s", key, excerpt(raw))
	}
	return list[0], nil
}

// parseScalar takes a number, or NaN if there is none.
func parseScalar(item object, key string) (float64, error) {
	values, err := parseNumbers(item.take(key), maxNumbers)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%q %w", excerpt(key), err)
	case len(values) > 1:
		return 0, fmt.Errorf("%q must be one number, but holds %d", excerpt(key), len(values))
	case len(values) == 0:
		return math.NaN(), nil
	}
	return values[0], nil
}

// numbers are those of a fit. NaN stands for one that is not there.
type numbers struct{ estimate, se, df, lower, upper, p float64 }

// check says why the numbers are a failed fit.
func (n numbers) check() error {
	switch {
	case notFinite(n.estimate):
		return fmt.Errorf("the estimate is %v", n.estimate)
	case n.se < 0:
		return fmt.Errorf("se is %v", n.se)
	case n.df < 0:
		return fmt.Errorf("df is %v", n.df)
	case n.p < 0 || n.p > 1:
		return fmt.Errorf("p is %v", n.p)
	case n.lower > n.upper:
		return fmt.Errorf("lower is %v, above upper, %v", n.lower, n.upper)
	}
	return nil
}

func (n numbers) asEstimate() trial.Estimate {
	e := trial.Point(n.estimate)
	switch {
	case n.df == 0 || math.IsNaN(n.lower) != math.IsNaN(n.upper):
		n.df = math.NaN() // no interval, where one from se would pass for the method's own
	case math.IsNaN(n.df):
		n.df = math.Inf(1)
	}
	if !math.IsNaN(n.se) {
		e = e.WithSE(n.se, n.df)
	}
	if !math.IsNaN(n.lower) && !math.IsNaN(n.upper) {
		e = e.WithLimits(n.lower, n.upper)
	}
	if !math.IsNaN(n.p) {
		e = e.WithP(n.p)
	}
	return e
}
