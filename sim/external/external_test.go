package external

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mlesim/mlesim/sim/fit"
)

// The test binary doubles as the estimator, which echoes y[0] as w.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "estimator" {
		pretend(os.Args[2])
		return
	}
	os.Exit(m.Run())
}

func pretend(habit string) {
	var in io.Reader = os.Stdin
	out := bufio.NewWriterSize(os.Stdout, 1<<20)
	defer out.Flush()
	switch habit {
	case "reads all first":
		all, _ := io.ReadAll(in)
		in = strings.NewReader(string(all))
	case "reads nothing":
		time.Sleep(time.Minute)
	}
	for requests := json.NewDecoder(in); ; {
		var r struct {
			ID int
			Y  []float64
		}
		if requests.Decode(&r) != nil {
			break
		}
		answer := fmt.Sprintf("{\"id\":%d,\"w\":[%v]}\n", r.ID, r.Y[0])
		if r.ID == 3 {
			answer = misbehave(habit, answer)
		}
		out.WriteString(answer)
		if habit != "never flushes" {
			out.Flush()
		}
		if habit == "is slow" && r.ID < 25 {
			time.Sleep(100 * time.Millisecond)
		}
	}
	switch habit {
	case "lingers":
		time.Sleep(time.Minute)
	case "fails at the end":
		os.Exit(1)
	}
}

func misbehave(habit, answer string) string {
	switch habit {
	case "crashes":
		fmt.Fprint(os.Stderr, "\x1b[31mZeroDivisionError\x1b[0m \x1b]0;title\a\u202e\xff\n")
		os.Exit(7)
	case "quits":
		os.Exit(0)
	case "hangs":
		fmt.Fprintln(os.Stderr, "iterating")
		time.Sleep(time.Minute)
	case "closes stdout":
		os.Stdout.Close()
		time.Sleep(time.Minute)
	case "chatters for ever":
		for {
			fmt.Println("still going")
			time.Sleep(time.Millisecond)
		}
	case "writes an endless line":
		for block := make([]byte, 1<<20); ; {
			os.Stdout.Write(block)
		}
	case "floods stderr":
		os.Stderr.Write(make([]byte, 4<<20))
	case "debugs":
		return "fitting\n\nstill fitting\n" + answer
	case "debugs without a newline":
		return "fitting..." + answer
	case "writes for Windows":
		return "\uFEFF " + strings.Replace(answer, "\n", "\r\n", 1)
	case "misspells a key":
		return strings.Replace(answer, "}", `,"stderr":[1]}`, 1)
	case "skips an id":
		return ""
	case "repeats an id":
		return answer + answer
	case "sends a long w":
		return `{"id":3,"w":[1,2]}` + "\n"
	case "sends NaN":
		return `{"id":3,"w":[NaN]}` + "\n"
	case "sends an error":
		return `{"id":3,"error":"no \u001b[2Jfit"}` + "\n"
	}
	return answer
}

const requests = 200 // enough to fill a pipe several times

func data(i int) fit.Data {
	d := fit.Data{X: make([]float64, 200), Y: make([]float64, 200)}
	d.Y[0] = float64(i)
	return d
}

// An emulator cannot start the test binary, and may hang when several threads fork.
var emulated = sync.OnceValue(func() bool {
	return errors.Is(exec.Command(os.Args[0], "-test.list=^$").Run(), syscall.ENOEXEC)
})

func needProcesses(t *testing.T) {
	if emulated() {
		t.Skip("this machine cannot start the test binary as a program, as under an emulator")
	}
}

func program(t *testing.T, habit string) *Program {
	needProcesses(t)
	return &Program{Command: []string{os.Args[0], "estimator", habit}}
}

func TestHabits(t *testing.T) {
	tests := []struct {
		habit                 string
		stalls                bool
		err, warning, failure string
	}{
		{habit: "behaves"},
		{habit: "never flushes"},
		{habit: "reads all first"},
		{habit: "floods stderr"},
		{habit: "writes for Windows"},
		{habit: "is slow", stalls: true},
		{habit: "debugs", warning: "The first: fitting"},
		{habit: "misspells a key", warning: `"stderr", which is ignored`},
		{habit: "lingers", stalls: true, warning: "did not exit"},
		{habit: "sends NaN", failure: "w holds NaN"},
		{habit: "sends an error", failure: "no \uFFFD[2Jfit"},
		{habit: "crashes", err: "crashed (exit status 7) after answering 3 of 200 requests\n  the end of its stderr:\n  | ZeroDivisionError \uFFFD]0;title\uFFFD\uFFFD\uFFFD"},
		{habit: "fails at the end", err: "crashed (exit status 1) after answering 200 of 200"},
		{habit: "quits", err: "exited after answering 3 of 200"},
		{habit: "hangs", stalls: true, err: "raise the timeout\n  the end of its stderr:\n  | iterating"},
		{habit: "reads nothing", stalls: true, err: "timed out after answering 0 of 200"},
		{habit: "closes stdout", stalls: true, err: "closed its output after answering 3"},
		{habit: "chatters for ever", stalls: true, err: "timed out", warning: "still going"},
		{habit: "writes an endless line", err: "more than 64 MiB"},
		{habit: "skips an id", err: "its id is 4, but 3 comes next"},
		{habit: "debugs without a newline", err: `skipped, since a reply starts with {: fitting...{"id":3`, warning: "fitting"},
		{habit: "repeats an id", err: "id 3 was answered already"},
		{habit: "sends a long w", err: `"w" has length 2, but degree 0 needs 1`},
	}
	var all sync.WaitGroup // the stalls overlap, whatever -parallel is
	for _, tt := range tests {
		all.Go(func() {
			t.Run(tt.habit, func(t *testing.T) {
				p := program(t, tt.habit)
				if tt.stalls {
					p.Timeout = 2 * time.Second
				}
				var warnings, failures []string
				p.Warn = func(s string) { warnings = append(warnings, s) }
				next := 0
				err := p.FitBatch(t.Context(), requests, data, func(i int, e fit.Estimate, err error) {
					if err != nil {
						failures = append(failures, err.Error())
					} else if i != next || e.W[0] != float64(i) {
						t.Errorf("reply %d came as number %d, with w = %v", next, i, e.W)
					}
					next++
				})
				var errs []string
				if err != nil {
					errs = append(errs, err.Error())
				} else if next != requests {
					t.Errorf("%d replies, and no error", next)
				}
				wantOne(t, "error", errs, tt.err)
				if strings.Contains(tt.err, "timed out") && !errors.Is(err, ErrTimeout) || errors.Is(err, ErrCannotStart) {
					t.Errorf("%v is of the wrong type", err)
				}
				wantOne(t, "warning", warnings, tt.warning)
				wantOne(t, "failure", failures, tt.failure)
			})
		})
	}
	all.Wait()
}

// wantOne checks that got is one message holding want, or none if want is empty.
func wantOne(t *testing.T, kind string, got []string, want string) {
	t.Helper()
	if want == "" && len(got) == 0 || want != "" && len(got) == 1 && strings.Contains(got[0], want) {
		return
	}
	t.Errorf("%s: got %q, want %q", kind, got, want)
}

func ignore(int, fit.Estimate, error) {}

func TestBadCommands(t *testing.T) {
	for command, want := range map[string]string{
		"":                  "command is empty",
		"no-such-program":   "no such program on PATH",
		"python3 my_fit.py": "separate words",
		"external.go":       "put ./ before it",
	} {
		p := Program{Command: []string{command}}
		err := p.FitBatch(t.Context(), 1, data, ignore)
		wantOne(t, command, []string{fmt.Sprint(err)}, want)
		if command != "" && !errors.Is(err, ErrCannotStart) {
			t.Errorf("%v is not ErrCannotStart", err)
		}
	}
}

func TestOnlyPolynomials(t *testing.T) {
	err := program(t, "behaves").FitBatch(t.Context(), 1, func(int) fit.Data { return fit.Data{NoIntercept: true} }, ignore)
	wantOne(t, "error", []string{fmt.Sprint(err)}, "only polynomials")
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := program(t, "hangs").FitBatch(ctx, requests, data, func(int, fit.Estimate, error) { cancel() })
	if err != context.Canceled {
		t.Errorf("got %v, want the context's error", err)
	}
}
