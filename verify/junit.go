package verify

import (
	"encoding/xml"
	"fmt"
	"path/filepath"

	"github.com/fgc/fgc/runtime/report"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Skipped int         `xml:"skipped,attr"`
		Cases   []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Type    report.Status `xml:"type,attr,omitempty"`
	Message string        `xml:"message,attr"`
	Text    string        `xml:",chardata"`
}

// JUnit is a suite as JUnit XML, with its files under dir. An incomplete scenario is an error, and one that is left
// to a person is skipped.
func JUnit(suite *report.Suite, dir string) ([]byte, error) {
	var all junitSuites
	for _, s := range suite.Scenarios {
		c := junitCase{
			Name: s.Name, Class: suite.Model, File: filepath.ToSlash(filepath.Join(dir, s.File)), Line: s.Line,
			Time: fmt.Sprintf("%.3f", s.Seconds),
		}
		problem := &junitProblem{s.Status, "expected " + s.Expected + "; observed " + s.Observed, s.Text(report.Style{Dir: dir}, false)}
		switch {
		case s.Status.Fails():
			c.Failure = problem
			all.Failures++
		case s.Status == report.ScenarioIncomplete:
			c.Error = problem
			all.Errors++
		case s.Status.IsGap():
			c.Skipped = &junitProblem{Message: string(s.Status) + ": " + s.Reason}
			all.Suite.Skipped++
		}
		all.Suite.Cases = append(all.Suite.Cases, c)
	}
	all.Tests = len(suite.Scenarios)
	all.Suite.Name = suite.Model
	all.Suite.junitCounts = all.junitCounts
	text, err := xml.MarshalIndent(all, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text), err
}
