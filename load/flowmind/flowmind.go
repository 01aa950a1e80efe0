// Package flowmind reads FlowMind's YAML flows.
//
// A file is translated to .flow text, each line of which remembers the place in the YAML that it came from.
// `fgc import` writes that text. Everything else parses it, and moves the tree's spans back into the YAML.
package flowmind

import (
	"path/filepath"
	"reflect"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/grammar/format"
)

// The codes of this package's diagnostics, besides typecheck's for names and bindings.
const (
	BadYAML         diag.Code = "bad-yaml"
	BadField        diag.Code = "bad-field"
	IgnoredArgument diag.Code = "ignored-argument"
	UnknownStep     diag.Code = "unknown-step"
	UnreachableNode diag.Code = "unreachable-node"
	EndlessLoop     diag.Code = "endless-loop"
)

// IsYAML reports whether a path names a FlowMind file.
func IsYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

// Parse is grammar.Parse for a FlowMind file. After an error the tree is empty.
func Parse(file *diag.File) (*ast.File, diag.List) {
	text, problems := translate(file)
	if text == nil {
		return &ast.File{Source: file}, problems
	}
	tree, refusals := grammar.Parse(text.file(file.Name))
	if refusals.HasErrors() {
		return &ast.File{Source: file}, append(problems, text.atOrigins(refusals)...)
	}
	for _, decl := range tree.Decls {
		text.relocate(decl)
	}
	return &ast.File{Source: file, Decls: tree.Decls, Translated: true}, problems
}

// Import returns a FlowMind file as formatted .flow source, or "" after an error.
func Import(file *diag.File) (string, diag.List) {
	text, problems := translate(file)
	if text == nil {
		return "", problems
	}
	source, refusals := format.Source(text.file(file.Name))
	if refusals.HasErrors() {
		return "", append(problems, text.atOrigins(refusals)...)
	}
	return source, problems
}

func translate(file *diag.File) (*listing, diag.List) {
	d := newDocument(file)
	g := d.graph()
	if !d.problems.HasErrors() {
		d.checkSize(g)
	}
	if d.problems.HasErrors() {
		return nil, d.problems.Sorted()
	}
	d.warnOfDeadEnds(g)
	return write(g), d.problems.Sorted()
}

// listing is generated source.
type listing struct {
	text    strings.Builder
	origins []diag.Span // by line
}

func (l *listing) file(name string) *diag.File { return diag.NewFile(name, l.text.String()) }

func (l *listing) origin(generated diag.Span) diag.Span {
	return l.origins[min(generated.File.LineOf(generated.Start), len(l.origins))-1]
}

// atOrigins moves the parser's complaints, which can only be about its limits.
func (l *listing) atOrigins(problems diag.List) (moved diag.List) {
	for _, d := range problems {
		moved = append(moved, diag.Errorf(d.Code, l.origin(d.Span), "once translated to .flow, %s", d.Message))
	}
	return moved
}

func (l *listing) relocate(decl ast.Decl) {
	if goal, ok := decl.(*ast.Property); ok {
		// Its conditions stay where they are, since reports quote them.
		goal.Span = l.origin(goal.Span)
		goal.Name.Span = l.origin(goal.Name.Span)
		return
	}
	ast.Inspect(decl, func(n ast.Node) bool {
		reflect.ValueOf(n).Elem().FieldByName("Span").Set(reflect.ValueOf(l.origin(n.Where())))
		return true
	})
}
