package external

import (
	"bytes"
	"context"
	_ "embed" // the loops
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/mlesim/mlesim/sim/internal/keep"
)

// A language has an interpreter, and a loop in which that calls a user's functions.
type language struct {
	interpreter, install string
	loopName, loop       string
}

var (
	//go:embed loop/loop.R
	rLoop string
	//go:embed loop/loop.py
	pythonLoop string

	// languages goes by the extension of a file, in lower case.
	languages = map[string]language{
		".r": {
			interpreter: "Rscript", loopName: "loop.R", loop: rLoop,
			install: "install R, as with apt install r-base, or from https://cran.r-project.org",
		},
		".py": {
			interpreter: "python3", loopName: "loop.py", loop: pythonLoop,
			install: "install Python, as with apt install python3, or from https://www.python.org",
		},
	}
)

// A function is a command of the form FILE.R:NAME or FILE.py:NAME.
type function struct {
	language
	file, name string
}

var functionForm = regexp.MustCompile(`(?s)^(.+(\.(?i:r|py))):([^:/\\]+)$`)

// functionOf returns nil for any other command.
func functionOf(command []string) *function {
	if len(command) != 1 {
		return nil
	}
	parts := functionForm.FindStringSubmatch(command[0])
	if parts == nil {
		return nil
	}
	return &function{language: languages[strings.ToLower(parts[2])], file: parts[1], name: parts[3]}
}

// IsFunction reports whether the command is FILE.R:NAME or FILE.py:NAME, whose
// batches cost nothing to start after the first.
func (p *Program) IsFunction() bool { return functionOf(p.Command) != nil }

// A call is a request to a loop. Its number is the level of an estimator, or the n
// of a generator, whose parameters are columns of one row.
type call struct {
	kind    string
	id      int
	seed    int32
	number  float64
	names   []string
	columns [][]float64
}

// appendCall writes a line of kind, id, seed, the count of numbers, the function's
// name and those of the columns, and then the numbers. Names and numbers are in
// hexadecimal bytes: R has no JSON of its own, and rounds some decimals wrongly.
func (f *function) appendCall(b []byte, c call) []byte {
	numbers := binary.LittleEndian.AppendUint64(nil, math.Float64bits(c.number))
	for _, column := range c.columns {
		for _, v := range column {
			numbers = binary.LittleEndian.AppendUint64(numbers, math.Float64bits(v))
		}
	}
	b = fmt.Appendf(b, "%s,%d,%d,%d,%x", c.kind, c.id, c.seed, len(numbers)/8, f.name)
	for _, name := range c.names {
		b = fmt.Appendf(b, ",%x", name)
	}
	return hex.AppendEncode(append(b, '\n'), numbers)
}

// A lacking is a loop's word on what it needs, and how to get that.
type lacking string

func (l lacking) Error() string { return string(l) }

// unwrap returns the reply on a line of a loop's output. Lines without the loop's
// marks are the function's own prints.
func unwrap(text []byte) ([]byte, error) {
	if lack, found := bytes.CutPrefix(text, []byte("mlesim-lacks ")); found {
		return nil, lacking(printable(string(lack[:min(len(lack), tailBytes)])))
	}
	if reply, found := bytes.CutPrefix(text, []byte("mlesim-reply ")); found {
		return reply, nil
	}
	return nil, nil
}

// An interpreter is a running loop, which serves every function of one file.
type interpreter struct {
	*process
	folder string // holds the loop, and the temporary files that a killed R would leave
}

// borrow returns the goroutine's process for the file, or starts one.
func (f *function) borrow(ctx context.Context, dir string) (_ *process, release func(sound bool), err error) {
	path := f.file
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	shelf, key := keep.ShelfOf(ctx), fmt.Sprintf("%q in %q", path, dir)
	in, _ := shelf[key].(*interpreter)
	delete(shelf, key)
	if in == nil {
		in, err = f.start(path, dir)
	}
	if err != nil {
		return nil, nil, err
	}
	return in.process, func(sound bool) {
		switch {
		case !sound:
			in.discard()
		case shelf == nil:
			in.Close()
		default:
			shelf[key] = in
		}
	}, nil
}

func (f *function) start(path, dir string) (*interpreter, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return nil, fmt.Errorf("there is no file %s", printable(path))
	}
	if _, err := exec.LookPath(f.interpreter); err != nil {
		return nil, fmt.Errorf("%s is not on PATH; %s", f.interpreter, f.install)
	}
	folder, err := os.MkdirTemp("", "mlesim-function-")
	if err != nil {
		return nil, err
	}
	// The workers fill the cores, and a sum that is split among threads may round
	// otherwise on another machine. What the user has set comes later, and wins.
	env := []string{"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "PYTHONHASHSEED=0"}
	env = append(env, "R_NSIZE=3000k", "R_VSIZE=128M") // a larger heap spares R most collections
	env = append(env, os.Environ()...)
	env = append(env, "MLESIM_FILE="+f.file, "TMPDIR="+folder)
	in, loop := &interpreter{folder: folder}, filepath.Join(folder, f.loopName)
	err = os.WriteFile(loop, []byte(f.loop), 0o600)
	if err == nil {
		in.process, err = start([]string{f.interpreter, loop}, dir, env)
	}
	if err != nil {
		os.RemoveAll(folder)
		return nil, err
	}
	return in, nil
}

// Close lets the loop end by itself, so that the function's own files are flushed.
func (in *interpreter) Close() {
	close(in.input)
	select {
	case <-in.exited:
	case <-time.After(grace):
	}
	in.discard()
}

func (in *interpreter) discard() {
	in.stop()
	os.RemoveAll(in.folder)
}
