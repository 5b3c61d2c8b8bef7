package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/mlesim/mlesim/experiments/charset"
)

const (
	maxBytes = 1 << 30 // of a file that is loaded whole, and of an unpacked workbook
	noLimit  = math.MaxInt64 - 1
	headSize = 64 << 10
	inMemory = 4 << 20 // a longer pipe is copied to a temporary file
)

var errTooLarge = errors.New("it is larger than the limit of 1 GiB for a data file; " +
	"keep only the rows and columns that you need")

// A source is the bytes of a file or a pipe, readable more than once.
type source struct {
	bytes    *io.SectionReader
	head     []byte
	encoding string // as the user named it, or ""
	close    func()
}

func openSource(path string, o Options, limit int64) (*source, error) {
	if path == "-" {
		if o.Stdin == nil {
			return nil, errors.New("it is not available here; give a file")
		}
		return newSource(o.Stdin, o.Encoding, limit, func() {})
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	return newSource(file, o.Encoding, limit, func() { file.Close() })
}

func newSource(r io.Reader, encoding string, limit int64, release func()) (*source, error) {
	s := &source{encoding: encoding, close: release}
	err := s.attach(r, limit)
	if err == nil && s.bytes.Size() > limit {
		err = errTooLarge
	}
	if err == nil {
		s.head, err = io.ReadAll(io.LimitReader(s.reader(), headSize))
	}
	if err == nil {
		err = s.refuseForeign(s.head)
	}
	if err != nil {
		s.close()
		return nil, withoutPath(err)
	}
	return s, nil
}

// attach reads a regular file in place, and copies anything else.
func (s *source) attach(r io.Reader, limit int64) error {
	if file, ok := r.(*os.File); ok {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		if info.IsDir() {
			return errors.New("it is a folder; name a data file in it")
		}
		if at, err := file.Seek(0, io.SeekCurrent); err == nil && info.Mode().IsRegular() && info.Size() > at {
			s.bytes = io.NewSectionReader(file, at, info.Size()-at)
			return nil
		}
	}
	start, err := io.ReadAll(io.LimitReader(r, inMemory))
	if err != nil {
		return err
	}
	if len(start) < inMemory {
		s.bytes = io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start)))
		return nil
	}
	if err := s.refuseForeign(start[:headSize]); err != nil {
		return err
	}
	return s.spool(io.LimitReader(io.MultiReader(bytes.NewReader(start), r), limit+1))
}

func (s *source) spool(r io.Reader) error {
	file, err := os.CreateTemp("", "mlesim-input-")
	if err != nil {
		return fmt.Errorf("cannot keep a temporary copy (%v); set TMPDIR, or give a file", err)
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	removed := os.Remove(file.Name()) == nil
	release := s.close
	s.close = func() {
		file.Close()
		if !removed {
			os.Remove(file.Name())
		}
		release()
	}
	size, err := io.Copy(file, r)
	if err != nil {
		return fmt.Errorf("cannot keep a temporary copy (%v); set TMPDIR, or give a file", err)
	}
	s.bytes = io.NewSectionReader(file, 0, size)
	return nil
}

func (s *source) reader() *io.SectionReader {
	return io.NewSectionReader(s.bytes, 0, s.bytes.Size())
}

// countLines counts line feeds, as a guess at the number of rows. A workbook has none to count.
func (s *source) countLines() (lines int) {
	buffer := make([]byte, headSize)
	for at := int64(0); at < s.bytes.Size() && !s.isZip(); at += headSize {
		n, _ := s.bytes.ReadAt(buffer, at) // the scan that follows reports any error
		lines += bytes.Count(buffer[:n], []byte{'\n'})
	}
	return lines
}

func (s *source) isZip() bool { return bytes.HasPrefix(s.head, []byte(zipMagic)) }

// withoutPath drops the path from an error, as the message starts with it.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

const zipMagic = "PK\x03\x04"

var foreignFormats = []struct{ magic, advice string }{
	{"\x1f\x8b", "it is compressed with gzip; pipe it in with gunzip -c FILE, and give - as the file"},
	{"\xfd7zXZ", "it is compressed with xz; pipe it in with xz -dc FILE, and give - as the file"},
	{"\x28\xb5\x2f\xfd", "it is compressed with zstd; pipe it in with zstd -dc FILE, and give - as the file"},
	{"\xd0\xcf\x11\xe0", "it is an old .xls workbook, or one with a password; save it as plain .xlsx or CSV"},
	{"<stata_dta>", "it is a Stata .dta file; save it as CSV with export delimited"},
	{"PAR1\x15", "it is a Parquet file; save it as CSV"},
	{"%PDF-", "it is a PDF; save the table as CSV"},
	{`{"`, "it is JSON, not a table; save it as CSV"},
	{"{\n", "it is JSON, not a table; save it as CSV"},
	{"[{", "it is JSON, not a table; save it as CSV"},
	{"<!DOCTYPE", "it is a web page, not a table; save the table as CSV"},
	{"<?xml", "it is XML, not a table; save it as CSV"},
}

// refuseForeign names a format that is not read here.
func (s *source) refuseForeign(head []byte) error {
	for _, format := range foreignFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return errors.New(format.advice)
		}
	}
	if bytes.HasPrefix(head, []byte(zipMagic)) {
		return nil
	}
	text, _, _ := charset.Decode(head, s.encoding)
	controls := 0
	for _, b := range text {
		if b < '\t' {
			controls++
		}
	}
	if controls > 8 && controls > len(head)/50 {
		return errors.New("it is a binary file, not a table; save it as CSV or .xlsx, " +
			"or if it is UTF-16 text, give --encoding utf-16le or utf-16be")
	}
	return nil
}
