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
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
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

// JUnitSuite is the scenarios of the model at Path, or the Error that kept them from being played.
type JUnitSuite struct {
	Name, Path, Error string
	Scenarios         []report.Scenario
}

// JUnit is some suites as JUnit XML. An incomplete scenario is an error, and one that is left to a person is skipped.
func JUnit(suites []JUnitSuite) ([]byte, error) {
	var all junitSuites
	for _, suite := range suites {
		element := suite.element()
		all.Suites = append(all.Suites, element)
		all.Tests += element.Tests
		all.Failures += element.Failures
		all.Errors += element.Errors
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text), err
}

func (suite JUnitSuite) element() junitSuite {
	element := junitSuite{Name: suite.Name}
	if suite.Error != "" {
		element.Errors++
		element.Cases = append(element.Cases, junitCase{
			Name: "load", Class: suite.Name, File: filepath.ToSlash(suite.Path), Line: 1, Time: "0.000",
			Error: &junitProblem{Message: suite.Error},
		})
	}
	dir := filepath.Dir(suite.Path)
	for _, s := range suite.Scenarios {
		c := junitCase{
			Name: s.Name, Class: suite.Name, File: filepath.ToSlash(filepath.Join(dir, s.File)), Line: s.Line,
			Time: fmt.Sprintf("%.3f", s.Seconds),
		}
		message := "expected " + s.Expected + "; observed " + s.Observed
		problem := &junitProblem{s.Status, message, s.Text(report.Style{Dir: dir}, false)}
		switch {
		case s.Status.Fails():
			c.Failure = problem
			element.Failures++
		case s.Status == report.ScenarioIncomplete:
			c.Error = problem
			element.Errors++
		case s.Status.IsGap():
			c.Skipped = &junitProblem{Message: string(s.Status) + ": " + s.Reason}
			element.Skipped++
		}
		element.Cases = append(element.Cases, c)
	}
	element.Tests = len(element.Cases)
	return element
}
