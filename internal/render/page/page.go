// Package page shows a report as one HTML page that needs no network. The page is complete without its script,
// which only steps through the traces.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed browser/viewer.js
	script string
)

// Content is what a page shows. The report must have been made with the option States.
type Content struct {
	Model  *verify.Model
	Report *report.Report
	// Sections are further parts, as a terminal shows them.
	Sections []Section
}

// Section is text under a heading.
type Section struct{ Title, Summary, Text string }

type view struct {
	Content
	Policy, Headline, Scope, Stopped string
	Style                            template.CSS
	Script                           template.JS
	Traces                           []trace
	Diagrams                         []diagram // of every flow, where no finding has a trace to draw on them
	Source                           *source
}

// Render writes the page.
func Render(c Content) ([]byte, error) {
	plain := report.Style{}
	v := view{
		Content: c, Style: template.CSS(style), Script: template.JS(unixLines(script)), Source: newSource(c.Model, c.Report),
		Headline: c.Report.Verdict.Text(plain), Scope: c.Report.ScopeText(plain), Stopped: c.Report.StopText(plain),
	}
	// Should escaping ever fail, the browser still runs only this script and fetches nothing.
	hash := sha256.Sum256([]byte(v.Script))
	digest := base64.StdEncoding.EncodeToString(hash[:])
	v.Policy = fmt.Sprintf("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'", digest)
	drawn := false
	for i := range c.Report.Findings {
		s, err := newTrace(c.Model, v.Source, &c.Report.Findings[i])
		if err != nil {
			return nil, err
		}
		v.Traces = append(v.Traces, s)
		drawn = drawn || len(s.Diagrams) > 0
	}
	if !drawn {
		v.Diagrams = diagrams(c.Model.Checked, v.Source, nil)
	}
	funcs := template.FuncMap{"line": v.Source.anchor, "where": plain.Where, "text": report.Harmless}
	t, err := template.New("page").Funcs(funcs).Parse(layout)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, v)
	return out.Bytes(), err
}

// unixLines gives the script the line ends that a browser hashes, whatever a checkout did to them.
func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
