package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// browsedPages are commands, and the fewest figures that the page of each must show.
var browsedPages = []struct {
	name, command string
	figures       int
}{
	{"one", "run", 6},
	{"grid", "run --trials 100 --n 6,10,20,50,200 --degree 0,1,3,5 --beta 0.01,0.09,4", 6},
	{"heavy", "run --trials 1000 --noise t:1 --estimators mle,unbiased,laplace", 6},
	{"saturated", "run --trials 1000 --n 10 --degree 9", 4},
	{"timestamps", "run --trials 1000 --x-range 1700000000,1700000240 --w 1,2e-9 --beta 1e-12 --noise normal,contaminated:0.05:10", 6},
	{"fit", "fit ../../docs/examples/enzyme.csv --trials 200", 2},
	{"claims", "verify --trials 1000 beta-bias beta-unbiased beta-mse rss-chi-squared coverage overfitting other-noise", 7},
	{"sequence", "sequence --source markov2 --mask 1,3 --trials 100", 1},
	{"failing", "test --expect mle --estimator unbiased --n 10,20 --trials 200", 1},
}

// faultyPage has every fault that the browser is to find.
const faultyPage = `<!DOCTYPE html><link rel="icon" href="data:,"><img src="/planted.png"><div style="width:2000px"><figure>
<svg role="img" width="300" height="100"><text x="280" y="20">cut off</text><text y="50">one</text><text y="52">two</text></svg>`

func TestPagesInABrowser(t *testing.T) {
	chromium := findChromium(t)
	pages, query := map[string]string{"/inspect.html": readPage(t, "testdata/inspect.html")}, "?page=faulty"
	for _, p := range browsedPages {
		got := mlesim(t, append(strings.Fields(p.command), "--format", "html")...)
		if got.status > exitVerdict || len(got.stdout) > 1e6 {
			t.Fatalf("%s: status %d, %d bytes, %s", p.command, got.status, len(got.stdout), got.stderr)
		}
		pages["/"+p.name+".html"], query = got.stdout, query+"&page="+p.name
	}
	// Under a report's own policy, an attempt at a request is an error in the console.
	policy := regexp.MustCompile(`<meta http-equiv="Content-Security-Policy"[^>]*>`).FindString(pages["/one.html"])
	pages["/faulty.html"] = strings.Replace(faultyPage, "<link", policy+"<link", 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, ok := pages[r.URL.Path]; ok {
			fmt.Fprint(w, page)
		} else {
			t.Errorf("a page asked for %s", r.URL)
		}
	}))
	defer server.Close()

	findings, console := browse(t, chromium, server.URL+"/inspect.html"+query)
	for _, planted := range []string{"wider than the screen", "clipped: cut off", "collide: two and one", "planted.png"} {
		if !strings.Contains(findings+console, planted) {
			t.Errorf("the planted fault %q was missed:\n%s%s", planted, findings, console)
		}
	}
	for line := range strings.Lines(findings + console) {
		if (strings.HasPrefix(line, "PROBLEM") || strings.Contains(line, ":CONSOLE")) && !strings.Contains(line, "faulty") {
			t.Error(line)
		}
	}
	for _, p := range browsedPages {
		for _, width := range []int{360, 1100} {
			var figures int
			_, seen, _ := strings.Cut(findings, fmt.Sprintf("SEEN %s at %d:", p.name, width))
			if _, err := fmt.Sscan(seen, &figures); err != nil || figures < p.figures {
				t.Errorf("%s at %d shows %d figures, want %d or more", p.name, width, figures, p.figures)
			}
		}
	}
}

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("chromium is not on PATH")
	return ""
}

// browse returns what inspect.html found, and the browser's log.
func browse(t *testing.T, chromium, url string) (findings, console string) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir=" + t.TempDir(), "--enable-logging=stderr", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // without which it does not start as root
	}
	var log bytes.Buffer
	command := exec.CommandContext(ctx, chromium, append(args, url)...)
	command.Stderr = &log
	dom, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	_, findings, _ = strings.Cut(string(dom), `<pre id="findings">`)
	findings, _, _ = strings.Cut(findings, "</pre>")
	return findings, log.String()
}

func TestReportRepeatsEveryCommand(t *testing.T) {
	data, err := filepath.Abs("../../docs/examples/enzyme.csv")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	extensions := []string{"json", "txt", "csv", "md", "tex", "xml", "html"}
	outputs := func(name string) (flags []string) {
		for _, extension := range extensions {
			flags = append(flags, "--out", name+"."+extension)
		}
		return flags
	}
	// Later commands read what earlier ones wrote.
	for _, args := range [][]string{
		strings.Fields("run --w 1 --trials 50 --save-estimates estimates.csv"),
		strings.Fields("summarize estimates.csv --estimate-col estimate --true-col true --se-col se --method-col estimator --by-col target"),
		strings.Fields("compare run.json run.json"),
		strings.Fields("verify overfitting beta-mle positions --trials 50"),
		strings.Fields("test --expect mle --estimator unbiased --n 10 --trials 50"),
		strings.Fields("sequence --source markov2 --mask 1,3 --trials 50"),
		{"fit", data, "--degree", "1", "--trials", "50"},
	} {
		name := args[0]
		first := mlesim(t, append(args, outputs(name)...)...)
		again := mlesim(t, append([]string{"report", name + ".json"}, outputs("again")...)...)
		if first.status > exitVerdict || again.status != first.status || again.stdout != first.stdout {
			t.Fatalf("%s gives %+v, and report %+v", name, first, again)
		}
		for _, extension := range extensions {
			if readPage(t, "again."+extension) != readPage(t, name+"."+extension) {
				t.Errorf("the %s of %s differs after saving", extension, name)
			}
		}
		if !ademp.MatchString(readPage(t, name+".md")) {
			t.Errorf("the methods of %s lack a part of ADEMP", name)
		}
	}
}

var ademp = regexp.MustCompile(`(?s)\*Aims:.*\*Data:.*\*Estimands:.*\*Methods:.*\*Performance measures:`)

func TestThePlotInTheDocsIsCurrent(t *testing.T) {
	dir := t.TempDir()
	mlesim(t, "run", "--plots", dir)
	if readPage(t, filepath.Join(dir, "beta-distribution.svg")) != readPage(t, "../../docs/beta-distribution.svg") {
		t.Error("docs/beta-distribution.svg is out of date: copy it from mlesim run --plots FOLDER")
	}
}
