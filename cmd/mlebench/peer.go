package main

import (
	"bufio"
	"context"
	"embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

//go:embed peers
var scripts embed.FS

// A peer is a script in another language. It runs as one process for all its races, so that it starts up and compiles
// once, and it times its own loop. It prints "ready", and then answers each request line with a reply line:
//
//	request: method design noise n trials sigma critical w0 w1 ...
//	reply:   trials seconds mean sd beta coverage
type peer struct {
	label   string
	command []string
	env     []string

	tried     bool
	absent    error
	process   *exec.Cmd
	requests  io.WriteCloser
	replies   *bufio.Scanner
	complaint strings.Builder
}

func (p *peer) name() string { return p.label }

// start launches the peer if it is not running, and returns an error if it is not installed.
func (p *peer) start(ctx context.Context) error {
	if !p.tried {
		p.tried, p.absent = true, p.launch(ctx)
	}
	return p.absent
}

func (p *peer) launch(ctx context.Context) (err error) {
	cmd := exec.CommandContext(ctx, p.command[0], p.command[1:]...)
	cmd.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1")
	cmd.Env = append(cmd.Env, p.env...)
	cmd.Stderr = &p.complaint
	if p.requests, err = cmd.StdinPipe(); err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.process, p.replies = cmd, bufio.NewScanner(replies)
	for p.replies.Scan() {
		if p.replies.Text() == "ready" {
			return nil
		}
	}
	return p.died()
}

func (p *peer) run(_ context.Context, j job, trials int) (outcome, error) {
	_, err := fmt.Fprintln(p.requests, j.method, j.design, j.noise, j.n, trials, sigma, j.critical(), join(j.w, " "))
	if err != nil || !p.replies.Scan() {
		return outcome{}, p.died()
	}
	var o outcome
	_, err = fmt.Sscan(p.replies.Text(), &o.trials, &o.seconds, &o.mean.value, &o.sd.value, &o.beta.value, &o.coverage.value)
	if err != nil || !(o.trials >= float64(trials)) {
		return o, fmt.Errorf("it replied %q to a request for %d trials", p.replies.Text(), trials)
	}
	return o, nil
}

// died returns the peer's own words on why it stopped.
func (p *peer) died() error {
	p.stop()
	return fmt.Errorf("%s stopped: %s", p.command[0], reasonIn(p.complaint.String()))
}

// reasonIn returns the last line that speaks of an error, or else the last line.
func reasonIn(complaint string) string {
	reason := lastLine(complaint)
	for line := range strings.Lines(complaint) {
		if strings.Contains(strings.ToLower(line), "error") {
			reason = strings.TrimSpace(line)
		}
	}
	return reason
}

func (p *peer) stop() {
	if p.process != nil {
		_ = p.requests.Close()
		_ = p.process.Wait() // its replies have been checked already
		p.process = nil
	}
}
