package lsp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

func TestAClientGetsOnlyWhatItUnderstands(t *testing.T) {
	c := start(t, Options{}, nil)
	var initialized struct {
		Capabilities struct{ RenameProvider, CodeActionProvider any }
	}
	c.call("initialize", object{"capabilities": object{}}, &initialized)
	c.equal(initialized.Capabilities, "{true false}")

	// A broken `stable` cuts no path off, so the report has gaps beside the finding.
	c.open("a.flow", strings.Replace(webhook, "invariant", "stable", 1)+"enum Colour { Red }\naction Never() when len(seen) > 2 { seen.clear() }")
	found := c.await("a.flow", "stable", "unreached_action")
	c.equal(len(found[0].RelatedInformation)+len(found[1].Tags), 0)
	c.equal(strings.Contains(found[0].Message, "\na.flow:13: 6. Pay#2 Charge(Order1)"), true)

	var hover struct{ Contents protocol.MarkupContent }
	c.call("textDocument/hover", c.at("a.flow", "charges: map"), &hover)
	c.equal(hover.Contents.Kind, "plaintext")
	c.equal(strings.HasPrefix(hover.Contents.Value, "charges: map[Order]0..2\n\nCounts <b>charges</b>."), true)

	var symbols []struct {
		Name, ContainerName string
		Kind                protocol.SymbolKind
		Location            struct{ URI uri.URI }
	}
	c.call("textDocument/documentSymbol", c.at("a.flow", ""), &symbols)
	c.equal(symbols[len(symbols)-2], fmt.Sprintf("{Red Colour %v {%s}}", protocol.SymbolKindConstant, c.uri("a.flow")))

	var completions []struct{ Kind protocol.CompletionItemKind }
	c.call("textDocument/completion", c.at("a.flow", "len(seen)"), &completions)
	c.equal(len(completions) > 0, true)
	for _, item := range completions {
		c.equal(item.Kind <= protocol.CompletionItemKindReference, true)
	}

	c.replace("a.flow", "> 2", "> 2 or true")
	c.equal(strings.Contains(c.await("a.flow", "wrong-operator")[0].Message, "||"), true)
	var actions json.RawMessage
	c.call("textDocument/codeAction", c.at("a.flow", " or "), &actions)
	c.equal(string(actions), "[]")
}

func TestACarriageReturnAloneEndsALine(t *testing.T) {
	c := start(t, Options{NoLive: true}, nil)
	c.open("a.flow", "state { up: bool }\r\r\ninvariant I: down")
	c.equal(c.await("a.flow", "undefined")[0].Range.Start, protocol.Position{Line: 2, Character: 13})

	c.open("b.flow", "state { up: bool }\rinvariant I: up\n")
	ending := c.await("b.flow", "bad-encoding")[0].Range
	c.equal(ending.End, protocol.Position{Line: 1})
	c.versions["b.flow"]++
	word := protocol.Range{Start: protocol.Position{Line: 1, Character: 13}, End: protocol.Position{Line: 1, Character: 15}}
	c.notify("textDocument/didChange", object{
		"textDocument":   object{"uri": c.uri("b.flow"), "version": c.versions["b.flow"]},
		"contentChanges": []object{{"range": word, "text": "down"}, {"range": ending, "text": "\n"}},
	})
	c.equal(c.await("b.flow", "undefined")[0].Range.Start, word.Start)
}

func TestADocumentFromElsewhereHasNoFalseErrors(t *testing.T) {
	const importer = "import \"part.flow\"\ninvariant I: up"
	c := start(t, Options{}, map[string]string{"part.flow": "state { up: bool }"})
	for address, text := range map[uri.URI]string{
		"git:/shop/a.flow?%7B%22ref%22%3A%22HEAD%22%7D": importer,
		"git:/shop/old.flow":                            "invariant I: gone",
		"review:/shop/a.flow":                           importer,
		"review:/shop/a.yaml?7":                         "entry: a",
	} {
		document := object{"textDocument": object{"uri": address, "version": 1, "text": text}}
		c.notify("textDocument/didOpen", document)
		c.call("textDocument/codeLens", document, nil)
		published := 0
		for _, p := range c.diagnostics {
			published += len(p.Diagnostics)
		}
		c.equal(published, 0)
	}
}
