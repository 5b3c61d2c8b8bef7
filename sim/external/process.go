package external

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

// maxLine is the longest line that a program may write.
const maxLine = 64 << 20

// A process is a running program, with its pipes turned into channels.
type process struct {
	input  chan []byte   // closing it ends the program's input
	broken chan struct{} // closed when the program takes no more input
	lines  chan line     // closed at the end of its output
	exited chan struct{} // closed once status is set
	status error
	stderr tail

	kill func() // ends the program and its children
	stop func() // kills, waits, and frees everything
}

type line struct {
	text    []byte
	tooLong bool
}

// start runs a command. Without env, it has the environment of this process.
func start(command []string, dir string, env []string) (*process, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, env
	// With pipes of our own, Wait returns when the program exits, whoever else
	// holds them open.
	var ours, theirs [3]*os.File
	defer closeAll(&theirs)
	for i := range ours {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(&ours)
			return nil, err
		}
		if ours[i], theirs[i] = r, w; i == 0 {
			ours[i], theirs[i] = w, r
		}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	p := &process{
		input:  make(chan []byte),
		broken: make(chan struct{}),
		lines:  make(chan line, 1),
		exited: make(chan struct{}),
	}
	started := make(chan error)
	go p.live(cmd, started)
	if err := <-started; err != nil {
		closeAll(&ours)
		return nil, explainStart(err, command)
	}
	p.attend(cmd, ours)
	return p, nil
}

// live starts the program and waits for its exit, on one thread, since Linux
// ties the child's life to the thread that started it.
func (p *process) live(cmd *exec.Cmd, started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	kill, err := startGroup(cmd)
	p.kill = sync.OnceFunc(kill)
	started <- err
	if err == nil {
		p.status = cmd.Wait()
		close(p.exited)
	}
}

// attend starts the goroutines that serve the pipes, and sets stop.
func (p *process) attend(cmd *exec.Cmd, pipes [3]*os.File) {
	done, drained := make(chan struct{}), make(chan struct{})
	go p.write(pipes[0], done)
	go p.read(pipes[1], done)
	go func() {
		io.Copy(&p.stderr, pipes[2])
		close(drained)
	}()
	p.stop = sync.OnceFunc(func() {
		p.kill()
		cmd.Process.Kill() // in case it left its own group
		<-p.exited
		select {
		case <-drained:
		case <-time.After(grace / 4):
		}
		close(done)
		closeAll(&pipes)
	})
}

func (p *process) write(w *os.File, done <-chan struct{}) {
	defer w.Close()
	for {
		select {
		case chunk, ok := <-p.input:
			if !ok {
				return
			}
			if _, err := w.Write(chunk); err != nil {
				close(p.broken)
				return
			}
		case <-done:
			return
		}
	}
}

func (p *process) read(r io.Reader, done <-chan struct{}) {
	defer close(p.lines)
	in := bufio.NewReaderSize(r, 64<<10)
	for {
		l, err := readLine(in)
		select {
		case p.lines <- l:
		case <-done:
			return
		}
		if err != nil {
			return
		}
	}
}

// readLine returns the next line. After an error there are no more.
func readLine(in *bufio.Reader) (line, error) {
	var text []byte
	for {
		part, err := in.ReadSlice('\n')
		if len(text)+len(part) > maxLine+len("\n") {
			return line{tooLong: true}, bufio.ErrTooLong
		}
		text = append(text, part...)
		if err != bufio.ErrBufferFull {
			return line{text: text}, err
		}
	}
}

func closeAll(files *[3]*os.File) {
	for _, f := range files {
		f.Close() // a nil or closed file only returns an error
	}
}

// explainStart rewords the system's reason, and adds the likely fix.
func explainStart(err error, command []string) error {
	const interpreter = "name its interpreter first, as in python3 my_fit.py"
	_, statErr := os.Stat(command[0])
	exists := statErr == nil
	switch {
	case functionOf(command) != nil && !exists:
		return errors.New("a function serves only a study with data lines or a generator")
	case errors.Is(err, exec.ErrNotFound) && exists:
		return errors.New("it is not on PATH; put ./ before it, or " + interpreter)
	case len(command) == 1 && !exists && strings.Contains(command[0], " "):
		return errors.New("there is no such program; no shell is used, so give the program and its arguments as separate words")
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("there is no such program on PATH")
	case errors.Is(err, fs.ErrPermission):
		return errors.New("it is not executable; make it so, or " + interpreter)
	}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) && pathErr.Op != "chdir" {
		if exists {
			return errors.New(pathErr.Err.Error() + "; check its #! line, or " + interpreter)
		}
		return pathErr.Err
	}
	return err
}
