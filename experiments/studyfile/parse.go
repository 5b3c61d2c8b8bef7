package studyfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/mlesim/mlesim/sim/suggest"
)

const (
	backslashAdvice = "write a path with / or between single quotes"
	// No command has this many flags. The bound keeps the search for a repeated key cheap.
	maxKeys = 200
)

// A parser builds a File from go-toml's syntax tree. Its decoder would not do,
// since it forgets the line of each key.
type parser struct {
	*File
	toml unstable.Parser
	// line is the number of the line that holds offset. Both only advance.
	line, offset int
}

func (f *File) parse(data []byte) error {
	data = toUTF8(data)
	if bytes.IndexByte(data, 0) >= 0 {
		return fmt.Errorf("%s is not a text file: a study is a TOML file, or a saved result in JSON", f.Path)
	}
	p := &parser{File: f, line: 1}
	p.toml.Reset(data)
	f.Top.Line = 1
	for table := &f.Top; p.toml.NextExpression(); {
		var err error
		switch e := p.toml.Expression(); {
		case e.Kind != unstable.KeyValue:
			table, err = p.header(e)
		case table == &f.Top && holdsTables(e.Value()):
			err = p.inlineTables(e)
		default:
			err = p.setting(table, e)
		}
		if err != nil {
			return err
		}
	}
	if err := p.toml.Error(); err != nil {
		return p.syntaxError(err)
	}
	if len(f.Top.Settings)+len(f.Scenarios)+len(f.Estimators) == 0 {
		return fmt.Errorf("%s has no settings: write lines such as trials = 10000", f.Path)
	}
	return nil
}

// toUTF8 undoes what editors on Windows and old Macs do to text.
func toUTF8(data []byte) []byte {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		data, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		data, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	case !utf8.Valid(data):
		data, _ = charmap.Windows1252.NewDecoder().Bytes(data)
	}
	data = bytes.TrimRight(bytes.TrimLeft(data, "\ufeff"), "\x1a")
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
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

func (p *parser) header(e *unstable.Node) (*Table, error) {
	name, line := p.key(e)
	table, err := p.newTable(name, line)
	if err == nil && e.Kind == unstable.Table {
		err = p.Errorf(line, "write [[%s]], with two pairs of brackets", name)
	}
	return table, err
}

func (p *parser) newTable(name string, line int) (*Table, error) {
	tables := &p.Scenarios
	switch name {
	case "scenario":
	case "estimator":
		tables = &p.Estimators
	default:
		near, _ := suggest.Nearest(name, []string{"scenario", "estimator"})
		return nil, p.Errorf(line, "unknown table %.60q: did you mean [[%s]]? Other settings go at the top, under no header", name, near)
	}
	*tables = append(*tables, Table{Line: line})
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
			return p.Errorf(p.line, "%.60q mixes tables with other values", name)
		}
		p.advance(int(items.Node().Raw.Offset))
		table, err := p.newTable(name, p.line)
		for pairs := items.Node().Children(); err == nil && pairs.Next(); {
			err = p.setting(table, pairs.Node())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) setting(table *Table, e *unstable.Node) error {
	s := Setting{List: e.Value().Kind == unstable.Array}
	s.Key, s.Line = p.key(e)
	if earlier := table.Find(s.Key); earlier != nil {
		return p.Errorf(s.Line, "%.60q is already set on line %d: keep one, or write a list such as [10, 20]", s.Key, earlier.Line)
	}
	if len(table.Settings) == maxKeys {
		return p.Errorf(s.Line, "a table has at most %d keys", maxKeys)
	}
	for node := range items(e.Value()) {
		value, ok := scalar(node)
		if !ok {
			return p.Errorf(s.Line, "%.60q must be a number, text in quotes, or one list of them; give each further list a [[scenario]] of its own", s.Key)
		}
		s.Values = append(s.Values, value)
	}
	table.Settings = append(table.Settings, s)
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
// is rounded once, by the flag.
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
		return fmt.Errorf("%s: %w", p.Path, err)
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
			return p.Errorf(number, "cannot read %.60q: %s", line, slip.advice)
		}
	}
	message := strconv.Quote(e.Message) // it may quote a control character
	return p.Errorf(number, "cannot read %.60q: %s", line, strings.ReplaceAll(message[1:len(message)-1], `\"`, `"`))
}

// slips are the usual reasons for a line not to be TOML, most specific first.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`^[^#]*[“”‘’„]`), `use plain quotes, not curly ones`},
	{regexp.MustCompile(`^[^#]*[\x{a0}\x{2009}\x{200b}\x{202f}\x{3000}−–]`), `it has a typographic space or dash; type a plain one`},
	{regexp.MustCompile(`^[^#]*"[^"]*\\`), backslashAdvice},
	{regexp.MustCompile(`^\s*(;|//)`), `a comment starts with #`},
	{regexp.MustCompile(`^[\w\s-]+(:|<-)`), `write key = value`},
	{regexp.MustCompile(`=\s*(c?\(|[-\d.]+\s*[,;])`), `write a list as [10, 20], and a decimal as 0.5`},
	{regexp.MustCompile(`[=\[,]\s*-?\.\d`), `write a 0 before the decimal point`},
	{regexp.MustCompile(`=\s*(True|TRUE|False|FALSE)\b`), `write true or false in lower case`},
	{regexp.MustCompile(`^[^"']*=\s*\[?\s*[\pL/.]`), `put text in quotes, as in noise = "t:5"`},
}
