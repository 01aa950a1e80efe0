package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar/format"
	"github.com/fgc/fgc/internal/authoring/refactor"
)

func (s *server) codeActions(params *protocol.CodeActionParams) []protocol.CodeAction {
	actions := []protocol.CodeAction{}
	c, ok := s.parsed(params.TextDocument)
	if !ok || !s.client.codeActions {
		return actions
	}
	// Some clients send only the cursor, so whatever touches its lines counts.
	onLines := func(span diag.Span) bool {
		at := s.locationOf(span)
		return at.URI == c.uri && at.Range.Start.Line <= params.Range.End.Line && params.Range.Start.Line <= at.Range.End.Line
	}
	offer := func(kind protocol.CodeActionKind, fix *diag.Fix, fixed ...protocol.Diagnostic) {
		covers := func(only protocol.CodeActionKind) bool { return strings.HasPrefix(string(kind)+".", string(only)+".") }
		if only := params.Context.Only; fix != nil && len(fix.Edits) > 0 && (len(only) == 0 || slices.ContainsFunc(only, covers)) {
			actions = append(actions, protocol.CodeAction{Title: fix.Title, Kind: &kind, Edit: s.editOf(fix), Diagnostics: fixed})
		}
	}
	for _, d := range s.allProblems() {
		if onLines(d.Span) {
			offer(protocol.CodeActionKindQuickFix, d.Fix, s.diagnosticOf(d))
		}
	}
	for _, b := range c.model.Behaviours {
		if onLines(b.Decl.Span) {
			offer(protocol.CodeActionKindRefactorRewrite, refactor.WriteFrame(b))
		}
	}
	return actions
}

func (s *server) formatting(params *protocol.DocumentFormattingParams) []protocol.TextEdit {
	edits := []protocol.TextEdit{}
	if d := s.document(params.TextDocument.URI); d != nil {
		if text, _ := format.Source(d.file); text != d.file.Text {
			whole := diag.Span{File: d.file, End: len(d.file.Text)}
			edits = append(edits, protocol.TextEdit{Range: s.rangeOf(whole), NewText: text})
		}
	}
	return edits
}
