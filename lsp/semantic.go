package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/internal/authoring/refactor"
	"github.com/fgc/fgc/typecheck"
)

var tokenLegend = protocol.SemanticTokensLegend{
	TokenTypes: []string{
		"keyword", "comment", "string", "number", "type", "function", "variable", "property", "enumMember", "event",
	},
	TokenModifiers: []string{"declaration"},
}

// classOf says how an object is coloured, and what icon it has in a list of completions.
func classOf(object typecheck.Object) (tokenType string, kind protocol.CompletionItemKind) {
	switch o := object.(type) {
	case *typecheck.TypeName:
		return "type", protocol.CompletionItemKindClass
	case *typecheck.Func, *typecheck.Behaviour, *typecheck.Property, *typecheck.Law, *typecheck.Scenario:
		return "function", protocol.CompletionItemKindFunction
	case *typecheck.Field, *typecheck.RecordField:
		return "property", protocol.CompletionItemKindField
	case *typecheck.Member, *typecheck.Const:
		return "enumMember", protocol.CompletionItemKindConstant
	case *typecheck.Mark:
		return "event", protocol.CompletionItemKindEvent
	case *typecheck.Builtin:
		switch o.Name {
		case "bool", "data":
			return "type", protocol.CompletionItemKindClass
		case "any", "idle", "result":
			return "keyword", protocol.CompletionItemKindKeyword
		}
		return "function", protocol.CompletionItemKindFunction
	}
	return "variable", protocol.CompletionItemKindVariable
}

// semanticTokens covers keywords, literals and comments too, so that an editor needs no grammar of its own.
func (s *server) semanticTokens(params *protocol.SemanticTokensParams) *protocol.SemanticTokens {
	encoder := tokenEncoder{server: s, data: []uint32{}}
	if c, ok := s.parsed(params.TextDocument); ok {
		encoder.file(c.tree, c.model)
	}
	return &protocol.SemanticTokens{Data: encoder.data}
}

type tokenEncoder struct {
	*server
	data []uint32
	last protocol.Position
}

func (e *tokenEncoder) file(tree *ast.File, model *typecheck.Model) {
	names, unparsed := namesAndUnparsed(tree)
	tokens, comments := grammar.Scan(tree.Source)
	for _, t := range tokens {
		for ; len(comments) > 0 && comments[0].Start < t.Start; comments = comments[1:] {
			e.add(comments[0].Span, "comment", false)
		}
		for len(unparsed) > 0 && unparsed[0].End <= t.Start {
			unparsed = unparsed[1:]
		}
		understood := len(unparsed) == 0 || t.Start < unparsed[0].Start
		span := diag.Span{File: tree.Source, Start: t.Start, End: t.End()}
		switch name := names[t.Start]; {
		case name != nil:
			tokenType, _ := classOf(model.ObjectOf(name))
			e.add(span, tokenType, model.Defs[name] != nil)
		case t.Kind == grammar.Reserved,
			t.Kind == grammar.Name && (understood ||
				t.Start == unparsed[0].Start && slices.Contains(grammar.DeclarationWords, t.Text)):
			e.add(span, "keyword", false)
		case t.Kind == grammar.Number:
			e.add(span, "number", false)
		case t.Kind == grammar.String:
			e.add(span, "string", false)
		}
	}
	for _, comment := range comments {
		e.add(comment.Span, "comment", false)
	}
}

// namesAndUnparsed finds the names by their offsets, and the spans with errors. Any other word is a keyword.
func namesAndUnparsed(tree *ast.File) (names map[int]*ast.Ident, unparsed []diag.Span) {
	names = map[int]*ast.Ident{}
	ast.Inspect(tree, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			names[name.Start] = name
		} else if refactor.IsUnparsed(node) {
			unparsed = append(unparsed, node.Where())
		}
		return true
	})
	return names, unparsed
}

// add encodes a token for each line of the span.
func (e *tokenEncoder) add(span diag.Span, tokenType string, declares bool) {
	var modifiers uint32
	if declares {
		modifiers = 1
	}
	start := span.Start
	for line := range strings.Lines(span.Source()) {
		r := e.rangeOf(diag.Span{File: span.File, Start: start, End: start + len(strings.TrimRight(line, "\r\n"))})
		start += len(line)
		if r.Start == r.End {
			continue
		}
		if r.Start.Line != e.last.Line {
			e.last.Character = 0
		}
		e.data = append(e.data, r.Start.Line-e.last.Line, r.Start.Character-e.last.Character,
			r.End.Character-r.Start.Character, uint32(slices.Index(tokenLegend.TokenTypes, tokenType)), modifiers)
		e.last = r.Start
	}
}
