// Package edit changes a model by operations on its named declarations. It splices the text, so every comment and
// line that an operation does not name stays as it is. It writes nothing.
package edit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/grammar/format"
	"github.com/fgc/fgc/internal/authoring/refactor"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/load/flowmind"
)

// MaxOperations is how long a list may be. Each operation parses the file again.
const MaxOperations = 200

// Failure is the error of one operation, counted from 0.
type Failure struct {
	Index int
	Op    string
	Err   error
}

func (f *Failure) Error() string { return fmt.Sprintf("operation %d (%s): %v", f.Index, f.Op, f.Err) }
func (f *Failure) Unwrap() error { return f.Err }

// Files is where the model and its neighbours come from.
type Files struct {
	Read load.Reader
	// Paths lists the files that may mention a name. Only a rename calls it.
	Paths func() []string
	// Parse may give a tree that it has made before. The default parses afresh.
	Parse load.Parser
}

type editor struct {
	Files
	file     *ast.File
	problems diag.List
	// changed has the other files that a rename reached.
	changed map[string]string
}

// Apply makes operations, and returns the new text of each file that changes, by path. It stops at the first that fails.
// A file that was formatted stays so. Only a rename reaches other files.
func Apply(ctx context.Context, files Files, path string, operations []Operation) (map[string]string, error) {
	switch {
	case flowmind.IsYAML(path):
		return nil, errors.New("operations edit .flow files: convert a YAML flow with `fgc import`, or save its whole text")
	case len(operations) == 0:
		return nil, errors.New("there is no operation")
	case len(operations) > MaxOperations:
		return nil, fmt.Errorf("there are %d operations, and the limit is %d", len(operations), MaxOperations)
	}
	content, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	e := &editor{Files: files, changed: map[string]string{}}
	e.file, e.problems = e.Parse.File(path, string(content))
	wasFormatted := !e.problems.HasErrors() && format.Tree(e.file) == string(content)
	for i, operation := range operations {
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if err := e.apply(operation); err != nil {
			return nil, &Failure{i, operation.Op, err}
		}
	}
	e.changed[path] = e.text()
	if wasFormatted {
		e.changed[path] = format.Tree(e.file)
	}
	return e.changed, nil
}

func (e *editor) text() string { return e.file.Source.Text }

func (e *editor) apply(o Operation) error {
	kind, err := o.kind()
	if err != nil {
		return err
	}
	o.Text = strings.Trim(strings.ReplaceAll(strings.TrimPrefix(o.Text, diag.ByteOrderMark), "\r\n", "\n"), "\n")
	edits, err := kind.edits(e, o)
	if err != nil {
		return err
	}
	fix := diag.Fix{Edits: edits}
	file, problems := e.Parse.File(e.file.Source.Name, fix.Apply(e.file.Source))
	if problems.HasErrors() && !e.problems.HasErrors() {
		return fmt.Errorf("the result has a syntax error: %s", describe(problems[0]))
	}
	e.file, e.problems = file, problems
	return nil
}

func describe(problem diag.Diagnostic) string {
	text := problem.Message
	if source := problem.Span.File; source != nil {
		text += fmt.Sprintf(", at %q", excerpt(source.Line(source.LineOf(problem.Span.Start))))
	}
	if problem.Fix != nil {
		text += "; " + problem.Fix.Title
	}
	return text
}

// excerpt is the start of a text, on one short line.
func excerpt(text string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.80s", strings.TrimSpace(first))
}

func (e *editor) rename(o Operation) ([]diag.Edit, error) {
	part, err := Find(e.file, o.Name)
	if err != nil {
		return nil, err
	} else if part.Ident == nil {
		return nil, fmt.Errorf("%s has no name to change", part)
	} else if part.Kind == "model" && grammar.IsName(o.To) {
		return []diag.Edit{{Span: part.Ident.Span, Text: o.To}}, nil
	}
	path := e.file.Source.Name
	fix, err := refactor.Workspace{Paths: e.Paths(), Read: e.read, Parser: e.Parse}.Rename(path, part.Ident.Start, o.To)
	if err != nil {
		return nil, err
	}
	var own []diag.Edit
	for i, edit := range fix.Edits {
		switch file := edit.Span.File; {
		case load.Identity(file.Name) == load.Identity(path):
			own = append(own, e.splice(edit.Span.Start, edit.Span.End, edit.Text)...)
		case i == 0 || file != fix.Edits[i-1].Span.File:
			e.changed[load.Identity(file.Name)] = fix.Apply(file)
		}
	}
	return own, nil
}

// read gives a file as the operations so far have left it.
func (e *editor) read(path string) ([]byte, error) {
	id := load.Identity(path)
	if id == load.Identity(e.file.Source.Name) {
		return []byte(e.text()), nil
	} else if text, changed := e.changed[id]; changed {
		return []byte(text), nil
	}
	return e.Read(path)
}
