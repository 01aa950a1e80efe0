package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/internal/authoring/refactor"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

// objectAt is the name at a position and what it means. The object is nil if there is none.
func (s *server) objectAt(at protocol.TextDocumentPositionParams) (cursor, *ast.Ident, typecheck.Object) {
	c, ok := s.cursorAt(at)
	if !ok {
		return c, nil, nil
	}
	name := refactor.NameAt(c.tree, c.offset)
	return c, name, c.model.ObjectOf(name)
}

func (s *server) definition(params *protocol.DefinitionParams) *protocol.Location {
	c, _, object := s.objectAt(params.TextDocumentPositionParams)
	if object != nil && object.Declared().Ident != nil {
		return new(s.locationOf(object.Declared().Ident.Span))
	}
	if c.tree != nil {
		for _, node := range refactor.Enclosing(c.tree, c.offset) {
			if imported, ok := node.(*ast.Import); ok {
				return &protocol.Location{URI: s.uriOf(load.ImportPath(imported))}
			}
		}
	}
	return nil
}

func (s *server) references(params *protocol.ReferenceParams) []protocol.Location {
	locations := []protocol.Location{}
	if c, ok := s.cursorAt(params.TextDocumentPositionParams); ok {
		for _, reference := range s.workspaceNow().References(c.file.Name, c.offset) {
			if params.Context.IncludeDeclaration || !reference.Declares {
				locations = append(locations, s.locationOf(reference.Span))
			}
		}
	}
	return locations
}

func (s *server) prepareRename(params *protocol.PrepareRenameParams) (*protocol.Range, error) {
	_, name, object := s.objectAt(params.TextDocumentPositionParams)
	if object == nil || object.Declared().Ident == nil {
		return nil, refactor.ErrNotRenamable
	}
	return new(s.rangeOf(name.Span)), nil
}

func (s *server) rename(params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	c, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return nil, refactor.ErrNotRenamable
	}
	fix, err := s.workspaceNow().Rename(c.file.Name, c.offset, params.NewName)
	if err != nil {
		return nil, err
	}
	return s.editOf(fix), nil
}
