// Package charset turns the bytes of a data file or a study file into text.
// It is for programs that read data files of their own, as studyfile.Options.ReadData
// does, and should take the encodings that mlesim takes.
package charset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/lookup"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

const sampleSize = 8 << 10

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns a whole file as UTF-8 with LF line ends, and without a
// byte-order mark or the Ctrl-Z that ends a DOS file. The rest is as for [Detect].
func Decode(file []byte, label string) (text []byte, warning string, err error) {
	enc, warning, err := Detect(bytes.NewReader(file), label)
	if err != nil {
		return nil, "", err
	}
	text, err = enc.NewDecoder().Bytes(file)
	text = bytes.TrimRight(bytes.TrimLeft(text, "\ufeff"), "\x1a")
	return []byte(lineEnds.Replace(string(text))), warning, err
}

// Detect returns the encoding of a file of any size: that of its UTF-16 or UTF-32
// byte-order mark, or else that of a WHATWG label such as "windows-1251". Without
// either, what is not UTF-8 takes chardet's pick, which the warning names.
func Detect(file io.ReaderAt, label string) (enc encoding.Encoding, warning string, err error) {
	// An accent may first come in the last row, so the sample starts just before
	// the first byte that is not UTF-8, on a boundary of UTF-32.
	whole := io.NewSectionReader(file, 0, math.MaxInt64)
	valid, invalid := io.Copy(io.Discard, transform.NewReader(whole, encoding.UTF8Validator))
	if invalid != nil && !errors.Is(invalid, encoding.ErrInvalidUTF8) {
		return nil, "", invalid
	}
	sample, err := io.ReadAll(io.NewSectionReader(file, max(0, valid-sampleSize/8)&^3, sampleSize))
	if label == "" && invalid == nil && !bytes.Contains(sample, []byte{0}) {
		return encoding.Nop, "", err
	}
	pick := chardet.Detect(sample)
	marked := pick.Confidence == 1 && pick.Charset != "UTF-8" && invalid != nil // only a byte-order mark is certain
	if label != "" && !marked {
		enc, err = htmlindex.Get(label)
		if err != nil {
			const examples = "utf-8, windows-1252, shift_jis, gbk or euc-kr"
			return nil, "", fmt.Errorf("the encoding %q is unknown; use a name like %s", label, examples)
		}
		return enc, "", nil
	}
	name := strings.ToLower(cmp.Or(pick.Charset, "windows-1252"))
	enc, err = lookup.LookupEncoding(name)
	if err != nil || enc == nil {
		return nil, "", fmt.Errorf("it seems to be in %s, which cannot be read; save it as UTF-8", name)
	}
	if !marked {
		warning = "it is not UTF-8, and was read as " + name
	}
	return enc, warning, nil
}
