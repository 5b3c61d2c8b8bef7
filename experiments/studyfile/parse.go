package studyfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mlesim/mlesim/sim/suggest"
)

const (
	backslashAdvice = "write a path with / or between single quotes"
	// No study has this many keys. The bound keeps the search for a repeated key cheap.
	maxKeys = 200
)

// A parser builds a file from go-toml's syntax tree. Its decoder would not do,
// since it forgets the line of each key.
type parser struct {
	*file
	toml unstable.Parser
	// line is the number of the line that holds offset. Both only advance.
	line, offset int
}

func (f *file) parse(data []byte) error {
	p := &parser{file: f, line: 1}
	p.toml.Reset(data)
	for current := &f.top; p.toml.NextExpression(); {
		var err error
		switch e := p.toml.Expression(); {
		case e.Kind != unstable.KeyValue:
			current, err = p.header(e)
		case current == &f.top && holdsTables(e.Value()):
			err = p.inlineTables(e)
		default:
			err = p.entry(current, e)
		}
		if err != nil {
			return err
		}
	}
	if err := p.toml.Error(); err != nil {
		return p.syntaxError(err)
	}
	if len(f.top.entries)+len(f.scenarios)+len(f.estimators) == 0 {
		return fmt.Errorf("%s has no settings: write lines such as trials = 10000", f.path)
	}
	return nil
}

// key returns the name and line of a key or header.
func (p *parser) key(e *unstable.Node) (name string, line int) {
	var parts []string
	for it := e.Key(); it.Next(); {
		parts = append(parts, string(it.Node().Data))
		p.advance(int(it.Node().Raw.Offset))
	}
	return strings.Join(parts, "."), p.line
}

func (p *parser) advance(offset int) {
	if offset > p.offset {
		p.line += bytes.Count(p.toml.Data()[p.offset:offset], []byte("\n"))
		p.offset = offset
	}
}

func (p *parser) header(e *unstable.Node) (*table, error) {
	name, line := p.key(e)
	t, err := p.newTable(name, line)
	if err == nil && e.Kind == unstable.Table {
		err = p.errorf(line, "write [[%s]], with two pairs of brackets", name)
	}
	return t, err
}

func (p *parser) newTable(name string, line int) (*table, error) {
	tables := &p.scenarios
	switch name {
	case "scenario":
	case "estimator":
		tables = &p.estimators
	default:
		near, _ := suggest.Nearest(name, []string{"scenario", "estimator"})
		return nil, p.errorf(line,
			"unknown table %.60q: did you mean [[%s]]? Other settings go at the top, under no header", name, near)
	}
	*tables = append(*tables, table{line: line})
	return &(*tables)[len(*tables)-1], nil
}

func holdsTables(value *unstable.Node) bool {
	return value.Kind == unstable.Array && value.Child() != nil && value.Child().Kind == unstable.InlineTable
}

// inlineTables reads scenario = [{n = 10}, {n = 20}], which TOML holds to be the
// same as two [[scenario]] tables.
func (p *parser) inlineTables(e *unstable.Node) error {
	name, _ := p.key(e)
	for items := e.Value().Children(); items.Next(); {
		if items.Node().Kind != unstable.InlineTable {
			return p.errorf(p.line, "%.60q mixes tables with other values", name)
		}
		p.advance(int(items.Node().Raw.Offset))
		t, err := p.newTable(name, p.line)
		for pairs := items.Node().Children(); err == nil && pairs.Next(); {
			err = p.entry(t, pairs.Node())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) entry(t *table, pair *unstable.Node) error {
	e := entry{isList: pair.Value().Kind == unstable.Array}
	e.key, e.line = p.key(pair)
	if earlier := t.find(e.key); earlier != nil {
		return p.errorf(e.line,
			"%.60q is already set on line %d: keep one, or write a list such as [10, 20]", e.key, earlier.line)
	}
	if len(t.entries) == maxKeys {
		return p.errorf(e.line, "a table has at most %d keys", maxKeys)
	}
	for node := range items(pair.Value()) {
		value, ok := scalar(node)
		if !ok {
			return p.errorf(e.line, "%.60q must be a number, text in quotes, or one list of them; "+
				"give each further list a [[scenario]] of its own", e.key)
		}
		e.values = append(e.values, value)
	}
	t.entries = append(t.entries, e)
	return nil
}

// items yields the elements of an array, or else the value itself.
func items(value *unstable.Node) func(yield func(*unstable.Node) bool) {
	return func(yield func(*unstable.Node) bool) {
		if value.Kind != unstable.Array {
			yield(value)
			return
		}
		for it := value.Children(); it.Next() && yield(it.Node()); {
		}
	}
}

// scalar spells a value as on a command line. A number keeps its digits, so it
// is rounded once, by its key.
func scalar(node *unstable.Node) (string, bool) {
	text := string(node.Data)
	switch node.Kind {
	case unstable.String, unstable.Bool:
		return text, true
	case unstable.Integer, unstable.Float:
		text = strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+")
		if whole, err := strconv.ParseUint(text, 0, 64); err == nil {
			return strconv.FormatUint(whole, 10), true // it may be hexadecimal
		}
		return text, true
	}
	return "", false
}

func (p *parser) syntaxError(err error) error {
	e, ok := errors.AsType[*unstable.ParserError](err)
	if !ok {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	data := p.toml.Data()
	offset := len(data)
	if len(e.Highlight) > 0 {
		offset = int(p.toml.Range(e.Highlight).Offset)
	}
	line, _, _ := bytes.Cut(data[bytes.LastIndexByte(data[:offset], '\n')+1:], []byte("\n"))
	number := 1 + bytes.Count(data[:offset], []byte("\n"))
	for _, slip := range slips {
		if slip.pattern.Match(line) {
			return p.errorf(number, "cannot read %.60q: %s", line, slip.advice)
		}
	}
	message := strconv.Quote(e.Message) // it may quote a control character
	return p.errorf(number, "cannot read %.60q: %s", line, strings.ReplaceAll(message[1:len(message)-1], `\"`, `"`))
}

// slips are the usual reasons for a line not to be TOML, most specific first.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`^[^#]*[“”‘’„]`), `use plain quotes, not curly ones`},
	{regexp.MustCompile(`^[^#]*[\x{a0}\x{2009}\x{200b}\x{202f}\x{3000}−–]`),
		`it has a typographic space or dash; type a plain one`},
	{regexp.MustCompile(`^[^#]*"[^"]*\\`), backslashAdvice},
	{regexp.MustCompile(`^\s*(;|//)`), `a comment starts with #`},
	{regexp.MustCompile(`^[\w\s-]+(:|<-)`), `write key = value`},
	{regexp.MustCompile(`=\s*(c?\(|[-\d.]+\s*[,;])`), `write a list as [10, 20], and a decimal as 0.5`},
	{regexp.MustCompile(`[=\[,]\s*-?\.\d`), `write a 0 before the decimal point`},
	{regexp.MustCompile(`=\s*(True|TRUE|False|FALSE)\b`), `write true or false in lower case`},
	{regexp.MustCompile(`^[^"']*=\s*\[?\s*[\pL/.]`), `put text in quotes, as in noise = "t:5"`},
}
