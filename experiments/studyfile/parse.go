package studyfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mlesim/mlesim/sim/suggest"
)

const (
	backslashAdvice = "write a path with / or between single quotes"
	// No study has this many keys. The bound keeps the search for a repeated key cheap.
	maxKeys = 4000
)

// A parser builds a file from go-toml's syntax tree. Its decoder would not do,
// since it forgets the line of each key.
type parser struct {
	*file
	toml unstable.Parser
	// line is the number of the line that holds offset. Both only advance.
	line, offset int
	// current takes the keys that follow, and within is the key of a header such as [set].
	current *table
	within  []string
}

func (f *file) parse(data []byte) error {
	p := &parser{file: f, line: 1, current: &f.top}
	p.toml.Reset(data)
	for p.toml.NextExpression() {
		var err error
		switch e := p.toml.Expression(); {
		case e.Kind != unstable.KeyValue:
			err = p.header(e)
		case p.current == &f.top && holdsTables(e.Value()):
			err = p.inlineTables(e)
		default:
			err = p.entry(p.current, p.within, e)
		}
		if err != nil {
			return err
		}
	}
	if err := p.toml.Error(); err != nil {
		return p.syntaxError(err)
	}
	if len(f.top.entries)+len(f.scenarios)+len(f.estimators)+len(f.expectations) == 0 {
		return fmt.Errorf("%s has no settings: write lines such as trials = 10000", f.path)
	}
	return nil
}

// key returns the dotted parts of a key or header, and advances to its line.
func (p *parser) key(e *unstable.Node) (parts []string) {
	for it := e.Key(); it.Next(); {
		parts = append(parts, string(it.Node().Data))
		p.advance(int(it.Node().Raw.Offset))
	}
	return parts
}

func (p *parser) advance(offset int) {
	if offset > p.offset {
		p.line += bytes.Count(p.toml.Data()[p.offset:offset], []byte("\n"))
		p.offset = offset
	}
}

// tableKeys are the keys whose value is a table of names.
var tableKeys = []string{"set", "target", "null", "measure", "where"}

func (p *parser) header(e *unstable.Node) (err error) {
	parts := p.key(e)
	name, last := strings.Join(parts, "."), parts[len(parts)-1]
	if e.Kind == unstable.Table && len(parts) <= 2 && slices.Contains(tableKeys, last) {
		// [set] belongs to the top, and [scenario.set] to the last [[scenario]].
		p.current, p.within = &p.top, []string{last}
		if owners := p.tables(parts[0]); owners != nil && len(*owners) > 0 {
			p.current = &(*owners)[len(*owners)-1]
		} else if len(parts) == 2 {
			return p.errorf(p.line, "[%s] must follow a [[%s]]", name, parts[0])
		}
		return nil
	}
	p.within = nil
	p.current, err = p.newTable(name)
	if err == nil && e.Kind == unstable.Table {
		err = p.errorf(p.line, "write [[%s]], with two pairs of brackets", name)
	}
	return err
}

// tables returns the list of tables with the given header, or nil.
func (f *file) tables(name string) *[]table {
	return map[string]*[]table{"scenario": &f.scenarios, "estimator": &f.estimators, "expect": &f.expectations}[name]
}

func (p *parser) newTable(name string) (*table, error) {
	tables := p.tables(name)
	if tables == nil {
		near, _ := suggest.Nearest(name, []string{"scenario", "estimator", "expect"})
		return nil, p.errorf(p.line,
			"unknown table %.60q: did you mean [[%s]]? Other settings go at the top, under no header", name, near)
	}
	*tables = append(*tables, table{line: p.line})
	return &(*tables)[len(*tables)-1], nil
}

func holdsTables(value *unstable.Node) bool {
	return value.Kind == unstable.Array && value.Child() != nil && value.Child().Kind == unstable.InlineTable
}

// inlineTables reads scenario = [{n = 10}, {n = 20}], which TOML holds to be the
// same as two [[scenario]] tables.
func (p *parser) inlineTables(e *unstable.Node) error {
	name := strings.Join(p.key(e), ".")
	for items := e.Value().Children(); items.Next(); {
		if items.Node().Kind != unstable.InlineTable {
			return p.errorf(p.line, "%.60q mixes tables with other values", name)
		}
		p.advance(int(items.Node().Raw.Offset))
		t, err := p.newTable(name)
		for pairs := items.Node().Children(); err == nil && pairs.Next(); {
			err = p.entry(t, nil, pairs.Node())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// entry adds a pair to a table. within holds the keys that it stands inside.
func (p *parser) entry(t *table, within []string, pair *unstable.Node) error {
	parts := slices.Concat(within, p.key(pair))
	if pair.Value().Kind == unstable.InlineTable && len(parts) == 1 && slices.Contains(tableKeys, parts[0]) {
		for pairs := pair.Value().Children(); pairs.Next(); {
			if err := p.entry(t, parts, pairs.Node()); err != nil {
				return err
			}
		}
		return nil
	}
	e := entry{key: strings.Join(parts, "."), line: p.line, isList: pair.Value().Kind == unstable.Array}
	if len(parts) > 1 && slices.Contains(tableKeys, parts[0]) {
		e.key, e.name = parts[0], strings.Join(parts[1:], ".") // R's names hold points
	}
	same := func(other entry) bool { return other.key == e.key && other.name == e.name }
	if i := slices.IndexFunc(t.entries, same); i >= 0 {
		return p.errorf(e.line,
			"%.60q is already set on line %d: keep one, or write a list such as [10, 20]", e.id(), t.entries[i].line)
	}
	if len(t.entries) == maxKeys {
		return p.errorf(e.line, "a table has at most %d keys", maxKeys)
	}
	for node := range items(pair.Value()) {
		value, ok := scalar(node)
		if !ok {
			return p.errorf(e.line, "%.60q must be a number, text in quotes, or one list of them; "+
				"give each further list a [[scenario]] of its own", e.id())
		}
		e.values, e.lines = append(e.values, value), append(e.lines, p.lineOf(node))
	}
	t.entries = append(t.entries, e)
	return nil
}

// lineOf returns the line on which a value's text starts. TOML drops a line end
// that follows three quotes.
func (p *parser) lineOf(value *unstable.Node) int {
	p.advance(int(value.Raw.Offset))
	if raw := p.toml.Raw(value.Raw); value.Kind == unstable.String && len(raw) > 3 && raw[3] == '\n' &&
		raw[0] == raw[2] {
		return p.line + 1
	}
	return p.line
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
