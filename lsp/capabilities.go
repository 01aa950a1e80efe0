package lsp

import (
	"slices"

	"go.lsp.dev/protocol"
)

// capabilities is what the client has said that it understands, beyond the first version of the protocol.
type capabilities struct {
	watchesFiles, refreshesLenses     bool
	markdownHover, nestedSymbols      bool
	relatedInformation, dimming       bool
	codeActions, preparesRename       bool
	symbolKinds, workspaceSymbolKinds []protocol.SymbolKind
	completionKinds                   []protocol.CompletionItemKind
}

// orZero reads a part of a message that may be absent.
func orZero[T any](part *T) (value T) {
	if part != nil {
		value = *part
	}
	return value
}

func capabilitiesOf(client protocol.ClientCapabilities) capabilities {
	workspace := orZero(client.Workspace)
	document := orZero(client.TextDocument)
	diagnostics := orZero(document.PublishDiagnostics)
	symbols := orZero(document.DocumentSymbol)
	// The client lists the formats in the order of its preference.
	hoverFormats := orZero(document.Hover).ContentFormat
	return capabilities{
		watchesFiles:         isSet(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
		refreshesLenses:      isSet(orZero(workspace.CodeLens).RefreshSupport),
		markdownHover:        len(hoverFormats) > 0 && hoverFormats[0] == protocol.MarkupKindMarkdown,
		nestedSymbols:        isSet(symbols.HierarchicalDocumentSymbolSupport),
		relatedInformation:   isSet(diagnostics.RelatedInformation),
		dimming:              slices.Contains(diagnostics.TagSupport.ValueSet, protocol.DiagnosticTagUnnecessary),
		codeActions:          orZero(document.CodeAction).CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		preparesRename:       isSet(orZero(document.Rename).PrepareSupport),
		symbolKinds:          orZero(symbols.SymbolKind).ValueSet,
		workspaceSymbolKinds: orZero(orZero(workspace.Symbol).SymbolKind).ValueSet,
		completionKinds:      orZero(orZero(document.Completion).CompletionItemKind).ValueSet,
	}
}

func isSet(flag *bool) bool { return flag != nil && *flag }

// symbolKindAmong replaces a kind by one that every client knows, unless this one has listed kinds. A client that
// lists any promises to cope with all.
func symbolKindAmong(listed []protocol.SymbolKind, kind protocol.SymbolKind) protocol.SymbolKind {
	switch {
	case listed != nil || kind <= protocol.SymbolKindArray:
		return kind
	case kind == protocol.SymbolKindEnumMember:
		return protocol.SymbolKindConstant
	case kind == protocol.SymbolKindStruct:
		return protocol.SymbolKindClass
	}
	return protocol.SymbolKindVariable
}
