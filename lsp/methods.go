package lsp

import (
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/internal/authoring/refactor"
)

type handler func(s *server, params []byte) (any, error)

func request[P, R any](handle func(*server, *P) (R, error)) handler {
	return func(s *server, raw []byte) (any, error) {
		var params P
		if len(raw) > 0 {
			if err := protocol.Unmarshal(raw, &params); err != nil {
				return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
			}
		}
		return handle(s, &params)
	}
}

// query is a request that cannot fail.
func query[P, R any](handle func(*server, *P) R) handler {
	return request(func(s *server, params *P) (R, error) { return handle(s, params), nil })
}

func notification[P any](handle func(*server, *P)) handler {
	return query(func(s *server, params *P) any {
		handle(s, params)
		return nil
	})
}

var requests = sync.OnceValue(func() map[string]handler {
	return map[string]handler{
		protocol.MethodInitialize:                     query((*server).initialize),
		protocol.MethodShutdown:                       notification(func(s *server, _ *struct{}) { s.shutDown = true }),
		protocol.MethodTextDocumentHover:              query((*server).hover),
		protocol.MethodTextDocumentDefinition:         query((*server).definition),
		protocol.MethodTextDocumentReferences:         query((*server).references),
		protocol.MethodTextDocumentPrepareRename:      request((*server).prepareRename),
		protocol.MethodTextDocumentRename:             request((*server).rename),
		protocol.MethodTextDocumentDocumentSymbol:     query((*server).documentSymbols),
		protocol.MethodWorkspaceSymbol:                query((*server).workspaceSymbols),
		protocol.MethodTextDocumentCompletion:         query((*server).completion),
		protocol.MethodTextDocumentSignatureHelp:      query((*server).signatureHelp),
		protocol.MethodTextDocumentSemanticTokensFull: query((*server).semanticTokens),
		protocol.MethodTextDocumentFormatting:         query((*server).formatting),
		protocol.MethodTextDocumentCodeAction:         query((*server).codeActions),
		protocol.MethodTextDocumentCodeLens:           query((*server).codeLenses),
	}
})

var notifications = sync.OnceValue(func() map[string]handler {
	return map[string]handler{
		protocol.MethodInitialized:                    notification((*server).watchFiles),
		protocol.MethodTextDocumentDidOpen:            notification((*server).didOpen),
		protocol.MethodTextDocumentDidChange:          notification((*server).didChange),
		protocol.MethodTextDocumentDidClose:           notification((*server).didClose),
		protocol.MethodWorkspaceDidChangeWatchedFiles: notification((*server).didChangeOnDisk),
	}
})

func (s *server) initialize(params *protocol.InitializeParams) *protocol.InitializeResult {
	s.initialized = true
	s.client = capabilitiesOf(params.Capabilities)
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // older clients send only this
		folders = append(folders, protocol.WorkspaceFolder{URI: *root})
	}
	for _, folder := range folders {
		s.folders = append(s.folders, pathOf(folder.URI))
	}
	s.forgetDisk()
	yes := protocol.Boolean(true)
	result := &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "fgc", Version: protocol.NewOptional(s.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental),
			},
			HoverProvider: yes, DefinitionProvider: yes, ReferencesProvider: yes, DocumentSymbolProvider: yes,
			WorkspaceSymbolProvider: yes, DocumentFormattingProvider: yes, RenameProvider: yes,
			CodeActionProvider:     protocol.Boolean(s.client.codeActions),
			CompletionProvider:     &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
			SignatureHelpProvider:  &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}},
			CodeLensProvider:       &protocol.CodeLensOptions{},
			SemanticTokensProvider: &protocol.SemanticTokensOptions{Legend: tokenLegend, Full: yes},
		},
	}
	if s.client.preparesRename {
		result.Capabilities.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	return result
}

func (s *server) watchFiles(*struct{}) {
	if s.client.watchesFiles {
		s.ask(protocol.MethodClientRegisterCapability, []byte(`{"registrations":[{"id":"flow",`+
			`"method":"workspace/didChangeWatchedFiles","registerOptions":{"watchers":[{"globPattern":"**/*.flow"}]}}]}`))
	}
}

func (s *server) forgetDisk() {
	folders := s.folders
	s.modelsOnDisk = sync.OnceValue(func() []string {
		paths, _ := refactor.FindModels(folders...) // A folder that cannot be read cannot be edited either.
		return paths
	})
}
