package export

import (
	"cmp"
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/report/internal/plain"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	Warnings string      `xml:"system-err,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit writes a suite for each claim and scenario, with a case for each
// check, and a skipped case for each reason not to test.
func JUnit(w io.Writer, r *result.Result) error {
	if r.Fit != nil && r.Fit.Simulation != nil {
		r = r.Fit.Simulation // it holds the rows
	} else if len(r.Groups) > 0 {
		r = query.SimulatedGroups(r)
	}
	suites, class := check.Suites(r.Rows), "mlesim."+plain.Line(r.Kind)
	tally := check.Count(suites)
	tests, failures := tally.Checks+tally.Untested, tally.Failed
	whole := wholeResultSuite(r, class, tests, failures)
	attribute := func(name, value string) xml.Attr { return xml.Attr{Name: xml.Name{Local: name}, Value: value} }
	root := xml.StartElement{Name: xml.Name{Local: "testsuites"}, Attr: []xml.Attr{
		attribute("name", class),
		attribute("tests", strconv.Itoa(tests+whole.Tests)),
		attribute("failures", strconv.Itoa(failures+whole.Failures)),
		attribute("errors", strconv.Itoa(whole.Errors)),
		attribute("time", junitTime(r.Run.Seconds)),
	}}
	// All checks come from the same trials, so they share the time equally.
	perCase := r.Run.Seconds / float64(max(tests+whole.Tests, 1))

	_, err := io.WriteString(w, xml.Header)
	out := xml.NewEncoder(w)
	out.Indent("", "  ")
	err = cmp.Or(err, out.EncodeToken(root))
	if whole.Tests > 0 {
		err = cmp.Or(err, out.Encode(whole.timed(perCase)))
	}
	for i := 0; i < len(suites) && err == nil; i++ {
		if s := junitSuiteOf(suites[i], class); s.Tests > 0 {
			err = out.Encode(s.timed(perCase))
		}
	}
	err = cmp.Or(err, out.EncodeToken(root.End()), out.Close())
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, "\n")
	return err
}

func junitTime(seconds float64) string { return strconv.FormatFloat(seconds, 'f', 3, 64) }

// timed gives a suite and its cases their times. Some readers take a missing one for NaN.
func (s junitSuite) timed(perCase float64) junitSuite {
	s.Time = junitTime(perCase * float64(len(s.Cases)))
	for i := range s.Cases {
		s.Cases[i].Time = junitTime(perCase)
	}
	return s
}

func junitSuiteOf(s *check.Suite, class string) junitSuite {
	name := plain.Line(s.Name)
	out := junitSuite{
		Name:     cmp.Or(name, class),
		Tests:    len(s.Checks) + len(s.Untested),
		Failures: len(s.Failed()),
		Skipped:  len(s.Untested),
	}
	// Jenkins takes all before the last dot for a package, so beta=0.09 must have none.
	class = strings.TrimSpace(class + " " + strings.ReplaceAll(name, ".", "_"))
	for _, f := range s.Checks {
		c := junitCase{Class: class, Name: plain.Line(f.Name())}
		if f.Verdict == result.Fail {
			why := cell.Failure(*f.Row)
			first, _, _ := strings.Cut(why, "\n")
			c.Failure = &junitMessage{plain.Line(first), plain.Lines(why)}
		}
		out.Cases = append(out.Cases, c)
	}
	for _, row := range s.Untested {
		out.Cases = append(out.Cases, junitCase{
			Class: class, Name: plain.Line(check.RowName(*row)), Skipped: &junitMessage{Message: plain.Line(row.Note)},
		})
	}
	return out
}

// wholeResultSuite holds what no row says: that the result is partial, that it
// fails as a whole, or that it tested nothing. A server must not show those as
// a clean pass. With a failure it carries the report, where the cause is named.
func wholeResultSuite(r *result.Result, class string, tests, failures int) junitSuite {
	s := junitSuite{Name: class, Warnings: plain.Lines(strings.Join(r.Warnings, "\n"))}
	add := func(c junitCase, tally *int) {
		c.Class = class
		s.Cases, s.Tests = append(s.Cases, c), s.Tests+1
		if tally != nil {
			*tally++
		}
	}
	if r.Partial {
		add(junitCase{Name: "all trials were run", Error: &junitMessage{Message: check.PartialWarning(r)}}, &s.Errors)
	}
	switch {
	case r.Verdict == result.Fail && (failures == 0 || r.Kind == "test"):
		add(junitCase{Name: "verdict", Failure: reportAsMessage(r)}, &s.Failures)
	case r.Verdict == result.None && (tests == 0 || s.Warnings != ""):
		add(junitCase{Name: "verdict", Skipped: &junitMessage{Message: check.VerdictReason(r)}}, &s.Skipped)
	case r.Verdict == result.Pass && (tests == 0 || s.Warnings != ""):
		add(junitCase{Name: "verdict"}, nil)
	}
	return s
}

func reportAsMessage(r *result.Result) *junitMessage {
	d := layout.Document(r)
	var text strings.Builder
	_ = d.WriteText(&text, false) // the text so far is all that there is to show
	headline := cmp.Or(append(d.Findings, d.Reason, "the verdict is fail")...)
	return &junitMessage{plain.Line(headline), text.String()}
}
