package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A command is a whole task, which is timed without a rival.
type command struct{ title, arguments string }

func commands() []command {
	hundred := make([]float64, 100)
	for i := range hundred {
		hundred[i] = float64(i + 10)
	}
	grid := "--n " + join(hundred, ",") + " --beta " + join(hundred, ",")
	return []command{
		{"`run`", "run"},
		{"`run --out report.html`", "run --out report.html"},
		{"`run --trials 1e8`", "run --trials 1e8"},
		{"`run --n 1e6 --trials 100`", "run --n 1e6 --trials 100"},
		{"`run`, 10,000 scenarios of 1,000 trials", "run --trials 1000 " + grid},
		{"`fit`, a cubic to a million rows of CSV", "fit million.csv --degree 3"},
		{"`summarize`, a million rows", "summarize million.csv --estimate-col y --true-value 0.5 --se-col x"},
		{"`verify`", "verify"},
		{"`sequence`", "sequence"},
		{"`sequence`, XLNet on 30,000 sequences", "sequence --source hmm3 --objective permutation --learner xlnet " +
			"--sequences 30000 --trials 1"},
	}
}

// timeCommands prints a table of the commands' least CPU times and peak memory. They run in folder.
func (o options) timeCommands(ctx context.Context, folder string, list []command, stdout io.Writer) error {
	binary, err := absolute(o.mlesim)
	if err != nil {
		return err
	}
	if err := writeMillionRows(filepath.Join(folder, "million.csv")); err != nil {
		return err
	}
	fmt.Fprint(stdout, "| command | CPU time | memory |\n|---|--:|--:|\n")
	for _, c := range list {
		least, memory := time.Duration(math.MaxInt64), ""
		for range o.rounds {
			var complaint strings.Builder
			cmd := exec.CommandContext(ctx, binary, strings.Fields(c.arguments)...)
			cmd.Dir, cmd.Stderr = folder, &complaint
			if err := cmd.Run(); err != nil {
				return fmt.Errorf("%s: %w: %s", c.title, err, lastLine(complaint.String()))
			}
			least, memory = min(least, cpuTime(cmd)), peakMemory(cmd.ProcessState)
		}
		fmt.Fprintf(stdout, "| %s | %s | %s |\n", c.title, duration(least), memory)
	}
	return nil
}

func writeMillionRows(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	text, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	fmt.Fprintln(text, "x,y")
	for range 1_000_000 {
		x := random.Float64()
		fmt.Fprintf(text, "%v,%v\n", x, x+sigma*random.NormFloat64())
	}
	return errors.Join(text.Flush(), file.Close())
}

// absolute finds a program, by a path that holds in any folder.
func absolute(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func cpuTime(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
