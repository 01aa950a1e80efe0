package lsp

import (
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

func (s *server) hover(params *protocol.HoverParams) *protocol.Hover {
	c, name, object := s.objectAt(params.TextDocumentPositionParams)
	if object == nil {
		return nil
	}
	kind := protocol.MarkupKindPlainText
	parts := []string{signature(object), object.Declared().Doc}
	if s.client.markdownHover {
		kind = protocol.MarkupKindMarkdown
		parts = []string{"```flow\n" + parts[0] + "\n```", plain(parts[1])}
	}
	if t := typeOf(object); t != nil && t.Kind != machine.Invalid && !isCallable(object) {
		parts = append(parts, report.Count(t.Width, "bit"))
	}
	parts = slices.DeleteFunc(append(parts, relations(c.model, object)...), func(part string) bool { return part == "" })
	return &protocol.Hover{
		Contents: &protocol.MarkupContent{Kind: kind, Value: strings.Join(parts, "\n\n")},
		Range:    new(s.rangeOf(name.Span)),
	}
}

// plain keeps a comment from becoming an image, a link or HTML. Its other Markdown is harmless.
func plain(doc string) string {
	return strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`).Replace(doc)
}

// typeOf is the type that an object has, names or returns. It may be nil.
func typeOf(object typecheck.Object) *machine.Type {
	switch o := object.(type) {
	case *typecheck.Const:
		return o.Type
	case *typecheck.TypeName:
		return o.Type
	case *typecheck.Member:
		return o.Type
	case *typecheck.Field:
		return o.Type
	case *typecheck.Local:
		return o.Type
	case *typecheck.Func:
		return o.Result
	case *typecheck.Behaviour:
		return o.Result
	case *typecheck.RecordField:
		if o.Record != nil && o.Index < len(o.Record.Fields) {
			return o.Record.Fields[o.Index].Type
		}
	}
	return nil
}

func isCallable(object typecheck.Object) bool {
	_, callable := parameters(object)
	return callable
}

// parameters formats those of a func or behaviour.
func parameters(object typecheck.Object) (formatted []string, callable bool) {
	var locals []*typecheck.Local
	switch o := object.(type) {
	case *typecheck.Func:
		locals = o.Params
	case *typecheck.Behaviour:
		locals = o.Params
	default:
		return nil, false
	}
	for _, local := range locals {
		formatted = append(formatted, signature(local))
	}
	return formatted, true
}

// signature is an object's declaration on one line, without any body.
func signature(object typecheck.Object) string {
	name, t := object.Declared().Name, typeOf(object)
	if params, callable := parameters(object); callable {
		name += "(" + strings.Join(params, ", ") + ")"
		if t != nil {
			name += " -> " + t.String()
		}
	}
	switch o := object.(type) {
	case *typecheck.Func:
		return "func " + name
	case *typecheck.Behaviour:
		name = string(o.Decl.Kind) + " " + name
		if o.Decl.Extern {
			name = "extern " + name
		}
		if o.Decl.Fair {
			name = "fair " + name
		}
		return name
	case *typecheck.Const:
		if t != nil && t.Kind == machine.Range {
			return fmt.Sprintf("const %s = %d", name, o.Value)
		}
		return source(o.Decl)
	case *typecheck.TypeName:
		return source(o.Decl)
	case *typecheck.Field:
		return source(o.Decl)
	case *typecheck.Property:
		return source(o.Decl)
	case *typecheck.Law:
		return source(o.Decl)
	case *typecheck.Connection:
		return source(o.Decl)
	case *typecheck.Scenario:
		return "scenario " + name
	case *typecheck.Mark:
		return "mark " + name
	}
	if t != nil {
		return name + ": " + t.String()
	}
	return name
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// source is a declaration as written, cut short, and with nothing that could end a Markdown code block.
func source(decl ast.Node) string {
	const longest = 400
	text := machine.ShortenBytes(decl.Where().Source(), longest, "...")
	return strings.NewReplacer("\r", "", "```", "'''", "~~~", "---").Replace(text)
}

// relations says who touches a field, and what a behaviour touches.
func relations(model *typecheck.Model, object typecheck.Object) []string {
	users := func(uses func(typecheck.Effects) bool) (found []typecheck.Object) {
		for _, b := range model.Behaviours {
			if (b.Decl.Kind == ast.Block || b.Decl.Kind == ast.Action) && uses(b.Effects) {
				found = append(found, b)
			}
		}
		for _, p := range model.Properties {
			if uses(p.Effects) {
				found = append(found, p)
			}
		}
		return found
	}
	switch o := object.(type) {
	case *typecheck.Field:
		return []string{
			nameList("Read by", users(func(e typecheck.Effects) bool { return slices.Contains(e.Reads, o) })),
			nameList("Written by", users(func(e typecheck.Effects) bool { return slices.Contains(e.Writes, o) })),
		}
	case *typecheck.Behaviour:
		return []string{nameList("Reads", objects(o.Reads)), nameList("Writes", objects(o.Writes))}
	case *typecheck.Func:
		return []string{nameList("Reads", objects(o.Reads))}
	}
	return nil
}

func nameList(label string, list []typecheck.Object) string {
	if len(list) == 0 {
		return label + " nothing"
	}
	names := make([]string, len(list))
	for i, object := range list {
		names[i] = "`" + object.Declared().Name + "`"
	}
	return label + " " + strings.Join(names, ", ")
}
