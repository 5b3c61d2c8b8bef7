package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const repository = "../.."

func docPages(t *testing.T) []string {
	pages, err := filepath.Glob(repository + "/docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	return append(pages, repository+"/README.md")
}

func readPage(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// An example is a "$ " line of a console block, and the lines shown after it.
type example struct {
	command string
	shown   []string
	status  int
}

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")

func examplesOf(page string) (examples []example) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, part := range strings.Split("\n"+strings.ReplaceAll(block[1], "\\\n", ""), "\n$ ")[1:] {
			lines := strings.Split(part, "\n")
			if lines[0] == "echo $?" {
				examples[len(examples)-1].status, _ = strconv.Atoi(lines[1])
			} else {
				examples = append(examples, example{command: lines[0], shown: lines[1:]})
			}
		}
	}
	return examples
}

// firstMissing returns the first shown line that does not come, in order, in the
// output. "..." stands for lines left out, and spacing does not count.
func firstMissing(shown []string, output string) string {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	rest := strings.Split(output, "\n")
	for _, line := range shown {
		if line = squeeze(line); line == "" || line == "..." {
			continue
		}
		for len(rest) > 0 && squeeze(rest[0]) != line {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			return line
		}
		rest = rest[1:]
	}
	return ""
}

func TestAnOutdatedExampleIsNoticed(t *testing.T) {
	e := examplesOf("```console\n$ count\none\n...\nthree\n$ echo $?\n2\n```\n")
	if len(e) != 1 || e[0].status != 2 || firstMissing(e[0].shown, "one\ntwo\nthree") != "" || firstMissing(e[0].shown, "three\none") != "three" {
		t.Errorf("the examples are %+v", e)
	}
}

func TestDocExamples(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the examples are written for a POSIX shell")
	}
	binary(t)
	for _, page := range docPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir+"/docs/examples", os.DirFS(repository+"/docs/examples")); err != nil {
				t.Fatal(err)
			}
			for _, e := range examplesOf(readPage(t, page)) {
				e.run(t, dir)
			}
		})
	}
}

func (e example) run(t *testing.T, dir string) {
	for mark, program := range map[string]string{"python3": "python3", "Rscript": "Rscript", ".R:": "Rscript"} {
		if _, err := exec.LookPath(program); err != nil && strings.Contains(e.command, mark) {
			t.Skipf("the next example needs %s", program)
		}
	}
	shell := exec.Command("sh", "-c", strings.Replace(e.command, "go run ./cmd/mlesim", "mlesim", 1))
	shell.Dir = dir
	output, err := shell.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	if status := shell.ProcessState.ExitCode(); status != e.status {
		t.Errorf("$ %s\nexits %d, want %d:\n%s", e.command, status, e.status, output)
	} else if line := firstMissing(e.shown, string(output)); line != "" {
		t.Errorf("$ %s\ndoes not print\n%s\nbut\n%s", e.command, line, output)
	}
}

// anchorsOf gives the fragments that GitHub makes of a page's headings.
func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, "#"+strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestDocLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+\.\w+|[\w.-]+/[\w./-]*|)(#[\w-]*)?\)`)
	for _, page := range docPages(t) {
		for _, match := range link.FindAllStringSubmatch(readPage(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor := match[2]; anchor != "" && !slices.Contains(anchorsOf(readPage(t, target)), anchor) {
				t.Errorf("%s: %s has no heading %s", page, target, anchor)
			}
		}
	}
}

func TestPagesShowTheStudyFilesThatTheyRun(t *testing.T) {
	for page, file := range map[string]string{"README.md": "logistic.toml", "docs/tutorial.md": "rate.toml"} {
		if !strings.Contains(readPage(t, repository+"/"+page), readPage(t, repository+"/docs/examples/"+file)) {
			t.Errorf("%s does not show %s as it is", page, file)
		}
	}
}
