package batch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/runtime/report"
)

// printer prints the results of a batch.
type printer struct {
	*Command
	shown map[string]bool // the diagnostics so far
	err   error           // the first failure to print
}

// style puts the places in a report under its model's folder.
func (j job) style(s report.Style) report.Style {
	s.Dir = filepath.Dir(j.path)
	return s
}

// show prints one result's text. JSON is printed whole, at the end.
func (p *printer) show(r *result) {
	p.Progress.Clear()
	if r.err != nil {
		cli.Warn("fgc", r.title()+": "+r.err.Error())
	}
	if p.Output.JSON {
		return
	}
	var fresh diag.List
	for _, d := range r.diagnostics() {
		if !p.shown[d.String()] {
			fresh = append(fresh, d)
		}
		p.shown[d.String()] = true
	}
	cli.PrintWarnings(p.Output, fresh)
	if r.Text != nil {
		style := r.style(p.Output.Style(os.Stdout))
		heading := style.Paint(report.Bold, "== "+r.title())
		p.err = cmp.Or(p.err, cli.PrintText(heading+"\n"+r.Text(style)+"\n"))
	}
}

func (p *printer) summarise(results []*result, skipped []skip) {
	if p.Output.JSON {
		p.err = cli.PrintJSON(summaryOf(results, skipped))
		return
	}
	style := p.Output.Style(os.Stdout)
	text := report.Paragraphs(table(style, results, skipped), lastLine(style, results, skipped))
	p.err = cmp.Or(p.err, cli.PrintText(text))
}

var colours = map[report.Verdict]report.Colour{
	badInput: report.Red, report.Fail: report.Red, report.Incomplete: report.Yellow,
	report.PassWithGaps: report.Yellow, report.Pass: report.Green,
}

func verdictCell(verdict report.Verdict) report.Cell {
	return report.Cell{Colour: colours[verdict], Text: verdict.Text(report.Style{})}
}

func table(s report.Style, results []*result, skipped []skip) string {
	var rows [][]report.Cell
	for _, r := range results {
		size, _, _ := strings.Cut(r.Size, "\n")
		row := []report.Cell{verdictCell(r.Verdict), {Text: r.path}, {Text: r.settings()}, {Colour: report.Dim, Text: size}}
		rows = append(rows, row)
	}
	for _, file := range skipped {
		row := []report.Cell{{Colour: report.Dim, Text: "skipped"}, {Text: file.File}, {}, {Colour: report.Dim, Text: file.Reason}}
		rows = append(rows, row)
	}
	return s.Table("", rows)
}

var countedAs = map[report.Verdict]string{
	badInput: "with errors", report.Fail: "failed", report.Incomplete: "incomplete",
	report.PassWithGaps: "passed with gaps", report.Pass: "passed",
}

func lastLine(s report.Style, results []*result, skipped []skip) string {
	counts := map[report.Verdict]int{}
	paths := map[string]bool{}
	for _, r := range results {
		counts[r.Verdict]++
		paths[r.path] = true
	}
	var parts []string
	for _, verdict := range worstFirst {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprint(counts[verdict], " ", countedAs[verdict]))
		}
	}
	subject := report.Count(len(paths), "model")
	if len(results) > len(paths) {
		subject += " in " + report.Count(len(results), "setting")
	}
	verdict := verdictCell(worst(results))
	line := s.Paint(verdict.Colour, verdict.Text) + "  " + subject + ": " + strings.Join(parts, ", ")
	if len(skipped) > 0 {
		line += "; " + report.Count(len(skipped), "file") + " skipped"
	}
	return line + "\n"
}

// summary is a batch as JSON.
type summary struct {
	Schema      int            `json:"schema"`
	Verdict     report.Verdict `json:"verdict"`
	Results     []entry        `json:"results"`
	Skipped     []skip         `json:"skipped"`
	Diagnostics diag.List      `json:"diagnostics"`
}

type entry struct {
	File    string            `json:"file"`
	Defines map[string]string `json:"defines,omitempty"`
	Verdict report.Verdict    `json:"verdict"`
	Error   string            `json:"error,omitempty"`
	Report  any               `json:"report,omitempty"`
}

func summaryOf(results []*result, skipped []skip) summary {
	all := summary{Schema: report.Version, Verdict: worst(results), Skipped: skipped, Diagnostics: allDiagnostics(results)}
	for _, r := range results {
		e := entry{File: r.path, Defines: r.defines, Verdict: r.Verdict, Report: r.Report}
		if r.Verdict == badInput {
			e.Error = r.Size
		}
		all.Results = append(all.Results, e)
	}
	return all
}
