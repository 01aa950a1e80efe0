package lsp

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/fgc/fgc/diag"
)

// The severities of gaps, which only an editor shows as diagnostics.
const (
	gapSeverity    diag.Severity = "gap"
	dimmedSeverity diag.Severity = "unreached"
)

var severities = map[diag.Severity]protocol.DiagnosticSeverity{
	diag.Error: protocol.DiagnosticSeverityError, diag.Warning: protocol.DiagnosticSeverityWarning,
	gapSeverity: protocol.DiagnosticSeverityInformation, dimmedSeverity: protocol.DiagnosticSeverityHint,
}

// allProblems lists each problem once, though every model that imports a file finds that file's problems.
func (s *server) allProblems() (all diag.List) {
	type key struct {
		uri     uri.URI
		start   int
		message string
	}
	seen := map[key]bool{}
	add := func(problems diag.List, root *diag.File) {
		for _, d := range problems {
			if d.Span.File == nil {
				d.Span = diag.Span{File: root}
			}
			if d.Span.File == nil || s.isOutdated(d.Span.File) {
				continue
			}
			if k := (key{s.locationOf(d.Span).URI, d.Span.Start, d.Message}); !seen[k] {
				seen[k] = true
				all = append(all, d)
			}
		}
	}
	for _, d := range s.sortedDocuments() {
		if d.unjudged {
			continue
		}
		add(d.problems, d.file)
		add(d.obstacles, d.file)
		if d.live != nil {
			add(d.live.problems, d.file)
		}
	}
	add(s.importerProblems, nil)
	return all
}

// isOutdated reports whether a file is open with other text, in which its offsets mean nothing.
func (s *server) isOutdated(file *diag.File) bool {
	d := s.document(s.locationOf(diag.Span{File: file}).URI)
	return d != nil && d.file.Text != file.Text
}

// publish sends each file's diagnostics, unless the client has just these for this version.
func (s *server) publish() {
	s.positions = positions{}
	byFile := map[uri.URI][]protocol.Diagnostic{}
	for u := range s.published {
		byFile[u] = nil
	}
	for _, d := range s.documents {
		byFile[d.uri] = nil
	}
	for _, d := range s.allProblems() {
		u := s.locationOf(d.Span).URI
		byFile[u] = append(byFile[u], s.diagnosticOf(d))
	}
	for _, u := range slices.Sorted(maps.Keys(byFile)) {
		params := &protocol.PublishDiagnosticsParams{URI: u, Diagnostics: append([]protocol.Diagnostic{}, byFile[u]...)}
		open := s.document(u)
		if open != nil {
			params.Version.Set(open.version)
		}
		if encoded, _ := protocol.Marshal(params); s.published[u] != string(encoded) {
			s.published[u] = string(encoded)
			s.notify(protocol.MethodTextDocumentPublishDiagnostics, params)
		}
		if open == nil && len(params.Diagnostics) == 0 {
			delete(s.published, u)
		}
	}
}

func (s *server) diagnosticOf(d diag.Diagnostic) protocol.Diagnostic {
	message := d.Message
	if d.Fix != nil && (len(d.Fix.Edits) == 0 || !s.client.codeActions) {
		message = fmt.Sprintf("%s; %s", message, d.Fix.Title)
	}
	var related []protocol.DiagnosticRelatedInformation
	for _, note := range d.Notes {
		if note.Span.File == nil {
			note.Span = d.Span
		}
		at := s.locationOf(note.Span)
		if s.client.relatedInformation {
			related = append(related, protocol.DiagnosticRelatedInformation{Location: at, Message: note.Message})
		} else {
			message += fmt.Sprintf("\n%s:%d: %s", filepath.Base(note.Span.File.Name), at.Range.Start.Line+1, note.Message)
		}
	}
	converted := protocol.Diagnostic{
		Range: s.rangeOf(d.Span), Severity: severities[d.Severity], Code: protocol.String(d.Code),
		Source: protocol.NewOptional("fgc"), Message: protocol.String(message), RelatedInformation: related,
	}
	if d.Severity == dimmedSeverity && s.client.dimming {
		converted.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagUnnecessary)
	}
	return converted
}
