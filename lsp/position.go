package lsp

import (
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/fgc/fgc/diag"
)

// editorLines is a file with the lines that the protocol gives it, where a carriage return alone ends one too.
// The offsets are the same.
func editorLines(file *diag.File) *diag.File {
	if strings.Count(file.Text, "\r") == strings.Count(file.Text, "\r\n") {
		return file
	}
	return diag.NewFile(file.Name, strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(file.Text))
}

// lineStart counts a byte-order mark as part of the first line, as a client that sends one does.
func lineStart(file *diag.File, line int) int {
	if line == 1 {
		return 0
	}
	return file.LineStart(line)
}

// offsetOf turns a position, whose column is in UTF-16 units, into a byte offset. One past an end means that end.
func offsetOf(file *diag.File, at protocol.Position) int {
	file = editorLines(file)
	if int64(at.Line) >= int64(file.LineCount()) {
		return len(file.Text)
	}
	line := int(at.Line) + 1
	start := lineStart(file, line)
	end := file.LineStart(line) + len(file.Line(line))
	left := int64(at.Character)
	for i, r := range file.Text[start:end] {
		left -= int64(utf16.RuneLen(r))
		if left < 0 {
			return start + i
		}
	}
	return end
}

func spanOf(file *diag.File, r protocol.Range) diag.Span {
	start := offsetOf(file, r.Start)
	return diag.Span{File: file, Start: start, End: max(start, offsetOf(file, r.End))}
}

// positions turns offsets into positions. It goes on from the last one, so that a long line is not counted again
// for each name on it.
type positions struct {
	// lines is editorLines(file).
	file, lines *diag.File
	offset      int
	last        protocol.Position
	// named is the file whose URI was last looked up.
	named *diag.File
	uri   uri.URI
}

func (p *positions) of(file *diag.File, offset int) protocol.Position {
	isNew := file != p.file
	if isNew {
		p.file = file
		p.lines = editorLines(file)
	}
	line := p.lines.LineOf(offset)
	if isNew || offset < p.offset || int(p.last.Line) != line-1 {
		p.offset = lineStart(p.lines, line)
		p.last = protocol.Position{Line: uint32(line - 1)}
	}
	for _, r := range file.Text[p.offset:offset] {
		p.last.Character += uint32(utf16.RuneLen(r))
	}
	p.offset = offset
	return p.last
}

func (s *server) rangeOf(span diag.Span) protocol.Range {
	return protocol.Range{Start: s.positions.of(span.File, span.Start), End: s.positions.of(span.File, span.End)}
}

func (s *server) locationOf(span diag.Span) protocol.Location {
	if s.positions.named != span.File {
		s.positions.named, s.positions.uri = span.File, s.uriOf(span.File.Name)
	}
	return protocol.Location{URI: s.positions.uri, Range: s.rangeOf(span)}
}

func (s *server) editOf(fix *diag.Fix) *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, edit := range fix.Edits {
		at, text := s.locationOf(edit.Span), edit.Text
		if strings.Contains(text, "\n") && strings.Contains(edit.Span.File.Text, "\r\n") {
			text = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text)
		}
		changes[at.URI] = append(changes[at.URI], protocol.TextEdit{Range: at.Range, NewText: text})
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}
