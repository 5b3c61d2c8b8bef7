package external

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mlesim/mlesim/sim/trial"
)

// A GeneratorRequest says what a generator is to draw.
type GeneratorRequest struct {
	N int
	// Names and Values are those of the parameters.
	Names  []string
	Values []float64
	// Seed gives the seed of each request.
	Seed func(i int) int32
}

// A GeneratorReply is what a generator drew. Its columns are equally long, with NaN for NA.
type GeneratorReply struct {
	trial.Data
	Truths map[string]float64
	// Err is the generator's own word on why it drew nothing.
	Err error
}

// GenerateBatch is [Program.EstimateBatch] for a program that draws data.
func (p *Program) GenerateBatch(
	ctx context.Context, r GeneratorRequest, count int, reply func(i int, s GeneratorReply),
) error {
	c := &samples{function: functionOf(p.Command), request: r, reply: reply}
	return p.converse(ctx, &batch{role: "generator", count: count, codec: c, function: c.function})
}

// samples is the codec of requests to draw data.
type samples struct {
	function *function
	request  GeneratorRequest
	reply    func(int, GeneratorReply)
}

func (c *samples) appendRequest(b []byte, id int) ([]byte, error) {
	r := c.request
	if c.function != nil {
		values := slices.Collect(slices.Chunk(r.Values, 1))
		return c.function.appendCall(b, call{"generate", id, r.Seed(id), float64(r.N), r.Names, values}), nil
	}
	b = fmt.Appendf(b, `{"id":%d,"seed":%d,"n":%d,"set":{`, id, r.Seed(id), r.N)
	for k, name := range r.Names {
		b = appendCell(appendKey(b, k, name), r.Values[k])
	}
	return append(b, "}}\n"...), nil
}

func (c *samples) parse(text []byte) (answer, error) {
	e, err := parseEnvelope(text)
	if err != nil {
		return answer{}, err
	}
	var s GeneratorReply
	a := answer{id: e.id, deliver: func() error {
		c.reply(e.id, s)
		return nil
	}}
	if e.failure != "" {
		s.Err = errors.New(e.failure)
		return a, nil
	}
	s.Data, err = parseColumns(e.fields.take("data"))
	if err != nil {
		return a, err
	}
	s.Truths, err = parseTruths(e.fields.take("truth"))
	a.oddKey = e.fields.oddKey("a reply may hold id, data, truth and error")
	return a, err
}

// parseColumns reads valid JSON, and keeps the order of the columns.
func parseColumns(raw []byte) (d trial.Data, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if first, _ := decoder.Token(); first != json.Delim('{') || !decoder.More() {
		return d, errors.New(`it needs "data", with a list for each column, such as {"y":[0.3,1.2]}, or "error"`)
	}
	seen := map[string]bool{}
	for decoder.More() {
		key, _ := decoder.Token()
		name, _ := key.(string)
		var list json.RawMessage
		if err := decoder.Decode(&list); err != nil {
			return d, err
		}
		column, err := parseColumn(list)
		switch {
		case name == "" || seen[name]:
			return d, fmt.Errorf("a column is named %q; give each a name of its own", excerpt(name))
		case err != nil:
			return d, fmt.Errorf("the column %q %w", excerpt(name), err)
		case len(d.Columns) > 0 && len(column) != len(d.Columns[0]):
			return d, fmt.Errorf("the column %q has %d values, and %q has %d; give all the same number",
				excerpt(name), len(column), excerpt(d.Names[0]), len(d.Columns[0]))
		}
		seen[name] = true
		d.Names, d.Columns = append(d.Names, name), append(d.Columns, column)
	}
	return d, nil
}

func parseColumn(list []byte) ([]float64, error) {
	if bytes.Count(list, []byte("[")) > 1 {
		return nil, fmt.Errorf("must be a plain list, but is %s", excerpt(list))
	}
	list = bytes.ReplaceAll(list, []byte("true"), []byte("1"))
	list = bytes.ReplaceAll(list, []byte("false"), []byte("0"))
	return parseNumbers(list, maxLine)
}

func parseTruths(raw []byte) (map[string]float64, error) {
	var fields object
	if !absent(raw) && json.Unmarshal(raw, &fields) != nil {
		return nil, errors.New(`"truth" must give a number for each name, such as {"ate":0.41}`)
	}
	truths := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value, err := parseScalar(fields, name)
		if err != nil {
			return nil, fmt.Errorf("the truth of %w", err)
		}
		truths[name] = value
	}
	return truths, nil
}
