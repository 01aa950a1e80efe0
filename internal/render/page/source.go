package page

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// The shades of a line. One with no statement, or that a constant switches off, has none.
const (
	reached   = "reached"
	unreached = "unreached"
)

// source is the model's files, shaded by coverage.
type source struct {
	Files []*sourceFile
	// Shaded is false after a search that stopped early, which says nothing about what can be reached.
	Shaded bool
	byName map[string]*sourceFile
	byFile map[*diag.File]*sourceFile
	// written has the statements that no constant switches off.
	written map[diag.Span]bool
}

type sourceFile struct {
	Name  string
	Lines []sourceLine
}

type sourceLine struct {
	Number              int
	Anchor, Text, Shade string
}

func newSource(m *verify.Model, r *report.Report) *source {
	s := &source{
		Shaded: r.Stopped == "",
		byName: map[string]*sourceFile{}, byFile: map[*diag.File]*sourceFile{}, written: map[diag.Span]bool{},
	}
	for i, file := range m.Checked.Files {
		shown := &sourceFile{Name: m.Checked.PosOf(diag.Span{File: file.Source}).File}
		for n := 1; n <= file.Source.LineCount(); n++ {
			shown.Lines = append(shown.Lines, sourceLine{Number: n, Anchor: fmt.Sprintf("L%d-%d", i, n), Text: file.Source.Line(n)})
		}
		s.Files = append(s.Files, shown)
		s.byName[shown.Name] = shown
		s.byFile[file.Source] = shown
	}
	gaps := map[report.Gap]bool{}
	for _, gap := range r.Gaps {
		gaps[gap] = true
	}
	// A point comes after the one that it lies under.
	missed := make([]bool, len(m.Schema.CoveragePoints))
	for i, p := range m.Schema.CoveragePoints {
		gap := report.Gap{Kind: p.Kind, Name: p.Name, Message: p.Message, Place: report.Place(p.Pos)}
		cutOff := machine.IsUnreached(p.Kind) && slices.Contains(r.CutOff, gap.Place)
		missed[i] = gaps[gap] || cutOff || p.Under >= 0 && missed[p.Under]
	}
	got := map[diag.Span]bool{}
	for _, statement := range m.Statements() {
		s.written[statement.Span] = true
		got[statement.Span] = got[statement.Span] || statement.Under < 0 || !missed[statement.Under]
	}
	for span, ran := range got {
		if line := &s.byFile[span.File].Lines[span.File.LineOf(span.Start)-1]; s.Shaded && line.Shade != unreached {
			line.Shade = map[bool]string{true: reached, false: unreached}[ran]
		}
	}
	places := slices.Clone(r.CutOff)
	for _, gap := range r.Gaps {
		if machine.IsUnreached(gap.Kind) {
			places = append(places, gap.Place)
		}
	}
	for _, place := range places {
		if line := s.line(place); line != nil && s.Shaded {
			line.Shade = unreached
		}
	}
	return s
}

func (s *source) line(at report.Place) *sourceLine {
	if file := s.byName[at.File]; file != nil && at.Line >= 1 && at.Line <= len(file.Lines) {
		return &file.Lines[at.Line-1]
	}
	return nil
}

// anchor is the id of a place's line.
func (s *source) anchor(at report.Place) string {
	if line := s.line(at); line != nil {
		return line.Anchor
	}
	return ""
}
