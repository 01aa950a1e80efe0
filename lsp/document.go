package lsp

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/typecheck"
)

// document is an open file.
type document struct {
	uri     uri.URI
	version int32
	file    *diag.File
	// analysis is nil from an edit of anything that it read until the next refresh.
	*analysis
}

// analysis is a document checked as a model, with all that it imports.
type analysis struct {
	model    *typecheck.Model
	problems diag.List
	// obstacles stop the model from executing. Unlike errors among the problems, they do not stop its search.
	obstacles diag.List
	// read has the identity of every file that was asked for, found or not.
	read map[string]bool
	// unjudged says that the document gets no diagnostics and no search.
	unjudged bool
	// live is nil unless the model is being explored, or has been.
	live *liveCheck
}

func pathOf(u uri.URI) string {
	if u.IsFile() {
		return u.FsPath()
	}
	return u.String()
}

func identityOf(u uri.URI) string { return load.Identity(pathOf(u)) }

// document finds an open file by its URI first, since the identity of a new one changes when it is saved under a link.
func (s *server) document(u uri.URI) *document {
	for _, d := range s.documents {
		if d.uri == u {
			return d
		}
	}
	return s.documents[identityOf(u)]
}

func (s *server) uriOf(path string) uri.URI {
	if d := s.documents[load.Identity(path)]; d != nil {
		return d.uri
	}
	return uri.File(path)
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	opened := params.TextDocument
	s.invalidate(identityOf(opened.URI))
	s.documents[identityOf(opened.URI)] = &document{
		uri: opened.URI, version: opened.Version, file: diag.NewFile(pathOf(opened.URI), opened.Text),
	}
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	d := s.document(params.TextDocument.URI)
	if d == nil {
		return
	}
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			d.file = diag.NewFile(d.file.Name, change.Text)
		case *protocol.TextDocumentContentChangePartial:
			span := spanOf(d.file, change.Range)
			d.file = diag.NewFile(d.file.Name, d.file.Text[:span.Start]+change.Text+d.file.Text[span.End:])
		}
	}
	d.version = params.TextDocument.Version
	d.forget()
	s.invalidate(identityOf(d.uri))
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	if closed := s.document(params.TextDocument.URI); closed != nil {
		closed.forget()
		s.invalidate(identityOf(closed.uri))
		maps.DeleteFunc(s.documents, func(_ string, d *document) bool { return d == closed })
		s.forgetDisk()
		s.checkImporters()
	}
}

func (s *server) didChangeOnDisk(params *protocol.DidChangeWatchedFilesParams) {
	for _, change := range params.Changes {
		if s.document(change.URI) == nil {
			s.invalidate(identityOf(change.URI))
		}
	}
	s.forgetDisk()
	s.checkImporters()
}

func (s *server) invalidate(identity string) {
	s.stale = true
	for _, d := range s.documents {
		if d.analysis != nil && d.read[identity] {
			d.forget()
		}
	}
}

func (d *document) forget() {
	if d.analysis != nil {
		d.stopExploring()
	}
	d.analysis = nil
}

// refresh checks the documents that have changed, and publishes what is new.
func (s *server) refresh() {
	if !s.stale {
		return
	}
	s.stale = false
	changed := false
	for _, d := range s.documents {
		if d.analysis == nil {
			s.analyse(d)
			changed = true
		}
	}
	s.planExploring()
	if changed {
		s.checkImporters()
	}
	s.publish()
}

func (s *server) analyse(d *document) {
	a := &analysis{model: &typecheck.Model{}, read: map[string]bool{}}
	read := s.reader()
	d.analysis = a
	s.guard(func() {
		a.model, a.problems = load.Model(d.file.Name, typecheck.Options{}, func(path string) ([]byte, error) {
			a.read[load.Identity(path)] = true
			return read(path)
		})
		if !a.problems.HasErrors() {
			a.obstacles = compile.Obstacles(a.model)
		}
	})
	a.unjudged = !canJudge(d.uri, a.problems)
}

// canJudge reports whether a document's problems are real, and the user's to mend. One from git is an old version.
// Beside any other that is not on the disk, imports cannot be found, and a query hides that its name ends in .yaml.
func canJudge(u uri.URI, problems diag.List) bool {
	scheme, rest, _ := strings.Cut(string(u), ":")
	if u.IsFile() || scheme == "untitled" {
		return true
	}
	path, _, _ := strings.Cut(rest, "?")
	lacksImport := slices.ContainsFunc(problems, func(d diag.Diagnostic) bool { return d.Code == load.Unreadable })
	return !strings.HasPrefix(scheme, "git") && !lacksImport && !flowmind.IsYAML(path)
}

// reader reads the text as it is now, unsaved or not. Any goroutine may use it.
func (s *server) reader() load.Reader {
	open := map[string]string{}
	for _, d := range s.documents {
		open[identityOf(d.uri)] = d.file.Text
	}
	return func(path string) ([]byte, error) {
		if text, ok := open[load.Identity(path)]; ok {
			return []byte(text[:min(len(text), load.MaxBytes+1)]), nil
		}
		content, err := load.Disk(path)
		// An editor drops the mark when it opens the file, and counts columns without it.
		return bytes.TrimPrefix(content, []byte(diag.ByteOrderMark)), err
	}
}

func (s *server) sortedDocuments() []*document {
	documents := make([]*document, 0, len(s.documents))
	for _, identity := range slices.Sorted(maps.Keys(s.documents)) {
		documents = append(documents, s.documents[identity])
	}
	return documents
}

// cursor is a place in an open file that has been parsed.
type cursor struct {
	*document
	tree   *ast.File
	offset int
}

func (s *server) cursorAt(at protocol.TextDocumentPositionParams) (c cursor, ok bool) {
	d := s.document(at.TextDocument.URI)
	if d == nil || len(d.model.Files) == 0 {
		return c, false
	}
	return cursor{d, d.model.Files[0], offsetOf(d.file, at.Position)}, true
}

func (s *server) parsed(id protocol.TextDocumentIdentifier) (cursor, bool) {
	return s.cursorAt(protocol.TextDocumentPositionParams{TextDocument: id})
}
