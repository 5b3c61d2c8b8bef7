package datafile

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// wideEncoding recognises UTF-16 and UTF-32 by the byte-order mark, and UTF-16
// without one by the zero half of each digit. It returns nil for anything else.
func wideEncoding(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	mostly := func(half int) bool { return zeros[half] > len(head)/4 && zeros[1-half] < zeros[half]/4 }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"), mostly(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case mostly(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// chooseEncoding returns the file's encoding, or nil for UTF-8.
func (t *Table) chooseEncoding(wanted []string) (encoding.Encoding, error) {
	if wide := wideEncoding(t.source.head); wide != nil {
		return wide, nil
	}
	if name := t.options.Encoding; name != "" {
		named, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is unknown; use a name like utf-8, windows-1252, shift_jis, gbk or euc-kr", name)
		}
		return named, nil
	}
	legacy, err := t.firstNonUTF8()
	if legacy == nil || err != nil {
		return nil, err
	}
	guess, name := encoding.Encoding(charmap.Windows1252), "Windows-1252"
	if isShiftJIS(legacy, wanted) {
		guess, name = japanese.ShiftJIS, "Shift-JIS"
	}
	t.warnf("it is not UTF-8, and was read as %s; if names look wrong, %s", name, t.options.fix("give --encoding", "save it as UTF-8"))
	return guess, nil
}

// firstNonUTF8 returns the first stretch of whole lines that is not UTF-8, or
// nil. It looks through the whole file, since an accent may first come in the
// last row, and counts the lines on the way.
func (t *Table) firstNonUTF8() ([]byte, error) {
	buffer := make([]byte, min(4*headSize, t.source.bytes.Size()+1))
	for at := int64(0); ; {
		n, err := t.source.bytes.ReadAt(buffer, at)
		if err != nil && err != io.EOF {
			return nil, withoutPath(err)
		}
		chunk, last := buffer[:n], n < len(buffer)
		if !last {
			chunk = wholeLines(chunk)
		}
		if !utf8.Valid(chunk) {
			return chunk, nil
		}
		t.lines += bytes.Count(chunk, []byte{'\n'})
		if last {
			return nil, nil
		}
		at += int64(len(chunk))
	}
}

// wholeLines cuts chunk after its last line end, or failing that between characters.
func wholeLines(chunk []byte) []byte {
	if end := bytes.LastIndexAny(chunk, "\r\n"); end >= 0 {
		return chunk[:end+1]
	}
	end := len(chunk) - 1
	for end > len(chunk)-utf8.UTFMax && !utf8.RuneStart(chunk[end]) {
		end--
	}
	return chunk[:end]
}

// isShiftJIS tells Shift-JIS from Windows-1252. An accented letter and the
// letter after it are often a valid kanji too, so validity is not enough.
func isShiftJIS(text []byte, wanted []string) bool {
	decoded, err := japanese.ShiftJIS.NewDecoder().Bytes(text)
	if err != nil || bytes.ContainsRune(decoded, utf8.RuneError) {
		return false
	}
	namesColumn := func(name string) bool {
		return utf8.RuneCountInString(name) < len(name) && strings.Contains(fold(string(decoded)), fold(name))
	}
	if slices.ContainsFunc(wanted, namesColumn) {
		return true
	}
	// Kana and the common kanji start with 0x81 to 0x98, where Windows-1252 has
	// only punctuation, which a letter or a digit follows.
	votes := 0
	for i := 0; i+1 < len(text); i++ {
		switch lead := text[i]; {
		case lead < 0x80:
		case lead >= 0xa0 && lead < 0xe0:
			votes--
		case lead <= 0x83 || lead <= 0x98 && (text[i+1] >= 0x80 || lead >= 0x88 && lead <= 0x90):
			votes += 2
			i++
		default:
			votes--
			i++
		}
	}
	return votes > 0
}
