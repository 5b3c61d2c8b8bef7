package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/mlesim/mlesim/experiments/atomicfile"
)

func ExampleWrite() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "report.txt")

	fmt.Println(atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "a whole report")
		return err
	}))
	fmt.Println(atomicfile.Write(path, func(w io.Writer) error {
		io.WriteString(w, "half a rep")
		return errors.New("interrupted")
	}))
	text, err := os.ReadFile(path)
	fmt.Println(string(text), err)
	// Output:
	// <nil>
	// interrupted
	// a whole report <nil>
}
