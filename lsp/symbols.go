package lsp

import (
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/fgc/fgc/ast"
)

// maxWorkspaceSymbols bounds the answer to a short query; the client asks again as the user types.
const maxWorkspaceSymbols = 1000

func (s *server) documentSymbols(params *protocol.DocumentSymbolParams) any {
	c, ok := s.parsed(params.TextDocument)
	if !ok {
		return []protocol.DocumentSymbol{}
	}
	symbols := s.symbolsIn(c.tree, s.client.symbolKinds)
	if s.client.nestedSymbols {
		return symbols
	}
	return flatten(symbols, c.uri, nil)
}

// flatten lists symbols with their children, each of which names its container.
func flatten(symbols []protocol.DocumentSymbol, file uri.URI, container *string) (flat []protocol.SymbolInformation) {
	for _, symbol := range symbols {
		flat = append(flat, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbol.Kind, ContainerName: container},
			Location:              protocol.Location{URI: file, Range: symbol.SelectionRange},
		})
		flat = append(flat, flatten(symbol.Children, file, &symbol.Name)...)
	}
	return flat
}

// symbolsIn lists what is declared directly inside a node.
func (s *server) symbolsIn(parent ast.Node, kinds []protocol.SymbolKind) (symbols []protocol.DocumentSymbol) {
	ast.Inspect(parent, func(node ast.Node) bool {
		name, kind, detail := declaredBy(node, parent)
		if node == parent || name == nil {
			_, isState := node.(*ast.StateDecl)
			return node == parent || isState
		}
		symbols = append(symbols, protocol.DocumentSymbol{
			Name: name.Name, Kind: symbolKindAmong(kinds, kind), Detail: &detail,
			SelectionRange: s.rangeOf(name.Span), Range: s.rangeOf(node.Where()), Children: s.symbolsIn(node, kinds),
		})
		return false
	})
	return symbols
}

// declaredBy describes the symbol that a node declares. The name is nil if there is none.
func declaredBy(node, parent ast.Node) (name *ast.Ident, kind protocol.SymbolKind, detail string) {
	switch n := node.(type) {
	case ast.Decl:
		return topLevelSymbol(n)
	case *ast.Field:
		return n.Name, protocol.SymbolKindField, oneLine(source(n.Type))
	case *ast.Ident:
		if enum, ok := parent.(*ast.EnumDecl); ok && n != enum.Name {
			return n, protocol.SymbolKindEnumMember, ""
		}
	}
	return nil, 0, ""
}

func topLevelSymbol(decl ast.Decl) (name *ast.Ident, kind protocol.SymbolKind, detail string) {
	switch n := decl.(type) {
	case *ast.ConstDecl:
		return n.Name, protocol.SymbolKindConstant, "const"
	case *ast.TypeDecl:
		return n.Name, protocol.SymbolKindClass, "type"
	case *ast.IDDecl:
		return n.Name, protocol.SymbolKindClass, "id"
	case *ast.EnumDecl:
		return n.Name, protocol.SymbolKindEnum, "enum"
	case *ast.RecordDecl:
		return n.Name, protocol.SymbolKindStruct, "record"
	case *ast.FuncDecl:
		return n.Name, protocol.SymbolKindFunction, "func"
	case *ast.Behaviour:
		return n.Name, protocol.SymbolKindFunction, string(n.Kind)
	case *ast.Property:
		return n.Name, protocol.SymbolKindProperty, n.Keyword
	case *ast.Law:
		return n.Name, protocol.SymbolKindProperty, "law"
	case *ast.Scenario:
		return n.Name, protocol.SymbolKindEvent, "scenario"
	case *ast.Connection:
		return n.Name, protocol.SymbolKindObject, "connection"
	case *ast.BadDecl:
		return n.Name, protocol.SymbolKindNull, "has a syntax error"
	case *ast.Bound, *ast.FairMark, *ast.Import, *ast.Intent, *ast.ModelDecl, *ast.StateDecl:
		// These declare no name that code can use. The fields of a state are listed in its place.
	}
	return nil, 0, ""
}

func (s *server) workspaceSymbols(params *protocol.WorkspaceSymbolParams) (found []protocol.SymbolInformation) {
	query := strings.ToLower(params.Query)
	for _, file := range s.workspace()().Parse(func(text string) bool { return strings.Contains(strings.ToLower(text), query) }) {
		symbols := s.symbolsIn(file, s.client.workspaceSymbolKinds)
		for _, symbol := range flatten(symbols, s.uriOf(file.Source.Name), nil) {
			if strings.Contains(strings.ToLower(symbol.Name), query) && len(found) < maxWorkspaceSymbols {
				found = append(found, symbol)
			}
		}
	}
	return found
}
