// Package charset turns the bytes of a data file or a study file into text.
package charset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

const sampleSize = 8 << 10 // as much as chardet looks at

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns a whole file as UTF-8 with LF line ends, and without a
// byte-order mark or the Ctrl-Z that ends a DOS file. The warning is that of [Detect].
func Decode(file []byte) (text []byte, warning string) {
	// Neither call can fail: memory can be read, and a decoder replaces what is invalid.
	enc, warning, _ := Detect(bytes.NewReader(file), "")
	text, _ = enc.NewDecoder().Bytes(file)
	text = bytes.TrimRight(bytes.TrimLeft(text, "\ufeff"), "\x1a")
	return []byte(lineEnds.Replace(string(text))), warning
}

// Detect returns the encoding of a file of any size. UTF-16 and UTF-32 show
// themselves. Other text is in the encoding with the given WHATWG label, such as
// "windows-1251", or with no label in UTF-8 if it is valid as that.
//
// Anything else takes a guess, which the warning names. Words that the file is
// expected to hold, such as names of columns, help to make it.
func Detect(file io.ReaderAt, label string, words ...string) (enc encoding.Encoding, warning string, err error) {
	head, err := io.ReadAll(io.NewSectionReader(file, 0, sampleSize))
	if err != nil {
		return nil, "", err
	}
	if wide := wideEncoding(head); wide != nil {
		return wide, "", nil
	}
	if label != "" {
		enc, err = htmlindex.Get(label)
		if err != nil {
			const examples = "utf-8, windows-1252, shift_jis, gbk or euc-kr"
			return nil, "", fmt.Errorf("the encoding %q is unknown; use a name like %s", label, examples)
		}
		return enc, "", nil
	}
	// An accent may first come in the last row.
	whole := io.NewSectionReader(file, 0, math.MaxInt64)
	valid, err := io.Copy(io.Discard, transform.NewReader(whole, encoding.UTF8Validator))
	if !errors.Is(err, encoding.ErrInvalidUTF8) {
		return encoding.Nop, "", err
	}
	sample, err := io.ReadAll(io.NewSectionReader(file, max(0, valid-sampleSize/8), sampleSize))
	enc = guess(sample, words)
	name, _ := htmlindex.Name(enc)
	return enc, "it is not UTF-8, and was read as " + name, err
}

// wideEncoding returns the form of UTF-16 or UTF-32 that head starts, or nil.
// Without a byte-order mark, which chardet needs, UTF-16 shows in the zero half of each digit.
func wideEncoding(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	mostlyZero := func(half int) bool { return zeros[half] > len(head)/4 && zeros[1-half] < zeros[half]/4 }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"), mostlyZero(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case mostlyZero(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// usual outranks chardet's confidence of 10, which says only that the bytes are
// valid in an encoding. A table with one accent often gets no more than that.
var usual = chardet.Result{Charset: "windows-1252", Confidence: 11}

// guess returns chardet's best candidate, among those that spell most of the words.
func guess(sample []byte, words []string) encoding.Encoding {
	candidates, _ := chardet.NewTextDetector().DetectAll(sample) // the error says that there are none
	candidates = append(candidates, usual)
	// chardet leaves ties to a race between goroutines, and a file must read the same every time.
	slices.SortFunc(candidates, func(a, b chardet.Result) int {
		return cmp.Or(b.Confidence-a.Confidence, strings.Compare(a.Charset, b.Charset))
	})
	var best encoding.Encoding = charmap.Windows1252
	most := -1
	for _, candidate := range candidates {
		enc, err := htmlindex.Get(candidate.Charset)
		if err != nil || enc == unicode.UTF8 || enc == encoding.Replacement {
			continue
		}
		text, _ := enc.NewDecoder().Bytes(sample)
		if found := countWords(string(text), words); found > most {
			best, most = enc, found
		}
	}
	return best
}

// countWords passes over words in ASCII. They tell nothing, and half a kanji can look like an x.
func countWords(text string, words []string) (found int) {
	text = strings.ToLower(norm.NFKC.String(text))
	for _, word := range words {
		if utf8.RuneCountInString(word) < len(word) && strings.Contains(text, strings.ToLower(norm.NFKC.String(word))) {
			found++
		}
	}
	return found
}
