package charset

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const rows = "\n0.5,1.25\n1,-2.5\n1500,1234.5\n"

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		name, text, label, guess string
		enc                      encoding.Encoding
	}{
		{name: "ASCII", text: "x,y", enc: unicode.UTF8},
		{name: "UTF-8", text: "durée,濃度", enc: unicode.UTF8},
		{name: "UTF-16", text: "durée,濃度", enc: unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		{name: "UTF-16 with no mark", text: "濃度,y" + rows, enc: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), guess: "utf-16le"},
		{name: "UTF-32", text: "durée,濃度", enc: utf32.UTF32(utf32.BigEndian, utf32.UseBOM)},
		{name: "French", text: "Température,Réponse", enc: charmap.Windows1252, guess: "iso-8859-1"},
		{name: "no candidate", text: "Côté,2", enc: charmap.Windows1252, guess: "iso-8859-1"},
		{name: "late accent", text: strings.Repeat(rows, 5000) + "café,2", enc: charmap.Windows1252, guess: "iso-8859-1"},
		{name: "Russian", text: "время,концентрация", enc: charmap.Windows1251, guess: "windows-1251"},
		{name: "Japanese", text: "サンプルの温度,これはセンサーの値です", enc: japanese.ShiftJIS, guess: "shift_jis"},
		{name: "by label", text: "время,y", label: "koi8-r", enc: charmap.KOI8R},
	} {
		t.Run(c.name, func(t *testing.T) {
			file, err := c.enc.NewEncoder().String(c.text + rows)
			if err != nil {
				t.Fatal(err)
			}
			enc, warning, err := Detect(strings.NewReader(file), c.label)
			if err != nil {
				t.Fatal(err)
			}
			if got, _ := enc.NewDecoder().String(file); strings.TrimPrefix(got, "\ufeff") != c.text+rows {
				t.Fatalf("read %.40q (%s)", got, warning)
			}
			if (warning == "") != (c.guess == "") || !strings.HasSuffix(warning, c.guess) {
				t.Fatalf("warned %q, want a guess of %q", warning, c.guess)
			}
		})
	}
}

func TestUnknownLabel(t *testing.T) {
	_, _, err := Detect(strings.NewReader(rows), "klingon")
	if err == nil || !strings.Contains(err.Error(), `"klingon" is unknown`) {
		t.Errorf("got %v", err)
	}
}

func TestDecodeUndoesWhatEditorsAdd(t *testing.T) {
	text, warning, err := Decode([]byte("\ufeffa\r\nb\rc\n\x1a"), "")
	if err != nil || string(text) != "a\nb\nc\n" || warning != "" {
		t.Errorf("got %q, %q", text, warning)
	}
}
