package lsp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/internal/flowtest"
)

func TestHoverAndDefinitionInABrokenFile(t *testing.T) {
	c := start(t, Options{NoLive: true}, nil)
	c.open("a.flow", "block Broken( {\n"+webhook)
	for at, want := range map[string]string{
		"charges[o] +=": "```flow\ncharges: map[Order]0..2\n```\n\nCounts \\<b>charges\\</b>.\n\n4 bits\n\nRead by `Charge`, `ChargedOnce`\n\nWritten by `Charge`",
		"IsNew(o) {":    "```flow\nblock IsNew(o: Order) -> bool\n```\n\nReads `seen`\n\nWrites nothing",
		"o in seen":     "```flow\no: Order\n```\n\n1 bit",
	} {
		var hover struct{ Contents struct{ Value string } }
		c.call("textDocument/hover", c.at("a.flow", at), &hover)
		c.equal(hover.Contents.Value, want)
	}
	var found protocol.Location
	c.call("textDocument/definition", c.at("a.flow", "seen.add"), &found)
	c.equal(found.Range, c.rangeOf("a.flow", "seen"))
}

func TestReferencesAndRenameAcrossImports(t *testing.T) {
	const part, other = "state { up: bool }", "import \"part.flow\"\ninvariant J: !up"
	c := start(t, Options{NoLive: true}, map[string]string{"part.flow": diag.ByteOrderMark + part, "other.flow": other})
	c.open("a.flow", "import \"part.flow\"\ninvariant I: up")
	params := c.at("a.flow", "up")
	var found []protocol.Location
	c.call("textDocument/references", params, &found)
	c.equal(len(found), 2)

	params["newName"] = "ready"
	var edit protocol.WorkspaceEdit
	c.call("textDocument/rename", params, &edit)
	for name, text := range map[string]string{"part.flow": part, "other.flow": other, "a.flow": c.texts["a.flow"]} {
		c.equal(applied(text, edit.Changes[c.uri(name)]), strings.ReplaceAll(text, "up", "ready"))
	}
	params["newName"] = "for"
	c.equal(c.try("textDocument/rename", params).Error.Message, `"for" cannot be a name`)
}

func TestSymbols(t *testing.T) {
	c := start(t, Options{NoLive: true}, map[string]string{"deep/b.flow": "enum E { Recharged }"})
	c.open("a.flow", webhook)
	var symbols, matches []struct{ Name string }
	c.call("textDocument/documentSymbol", c.at("a.flow", ""), &symbols)
	c.equal(symbols, "[{Order} {seen} {charges} {IsNew} {Charge} {Remember} {Pay} {ChargedOnce}]")
	c.call("workspace/symbol", object{"query": "charged"}, &matches)
	c.equal(matches, "[{ChargedOnce} {Recharged}]")
}

const records = "enum Kind { Small, Big }\nrecord Job { kind: Kind, tries: 0..2 }\nstate { jobs: list[Job, 2] }\n"

// typing opens the webhook with more text, in which ^ is the cursor.
func (c *client) typing(text string) object {
	before, after, _ := strings.Cut(webhook+records+text, "^")
	c.open("a.flow", before+after)
	return object{"textDocument": object{"uri": c.uri("a.flow")}, "position": positionIn(before, len(before))}
}

func TestCompletion(t *testing.T) {
	c := start(t, Options{NoLive: true}, nil)
	for text, want := range map[string]string{
		"^":                                    "block invariant -seen",
		"inv^":                                 "invariant -seen",
		"block B() ^":                          "reads ensures -budget -flow",
		"flow F()\n  ^\n{}":                    "budget -reads",
		"block B() writes seen, ^ {}":          "charges -Charge",
		"flow F() on crash ^":                  "resume -seen",
		"block B(x: ^":                         "Order bool -seen",
		"state { m: map[Order]^ }":             "Kind set -seen",
		"state { m: bool ^ }":                  "owner -Kind",
		"flow F(p: Order) {\n  ^\n}":           "p Charge while Big -seen -Pay",
		"block B() {\n let x = true\n if ^\n}": "x seen -Charge -while",
		"block B() {\n for i in 0..1 { let x = true }\n ^\n let y = true }": "let -i -x -y",
		"block B() { seen.^ }":                       "add -push",
		"block B() { if jobs[len(jobs) - 1].^":       "kind tries -add",
		"block B() { let k = Kind.B^ }":              "Big -seen",
		"block B() { jobs.push(Job(kind: Big, ^)) }": "tries",
		"invariant I(p: Job): forall j in jobs: j.^": "kind",
		"invariant I(p: Job): ^":                     "p saw -Charge",
		"action A() { mark m }\ninvariant I: saw(^":  "m -seen",
		"scenario S { ^ }":                           "Pay expect -Charge",
		"scenario S { expect violation ^ }":          "ChargedOnce -seen",
		"// ^":                                       "-block",
		"intent { harm \"a ^\" }":                    "-harm -seen",
	} {
		var items []struct{ Label string }
		c.call("textDocument/completion", c.typing(text), &items)
		for word := range strings.FieldsSeq(want) {
			label, unwanted := strings.CutPrefix(word, "-")
			if slices.Contains(items, struct{ Label string }{label}) == unwanted {
				t.Errorf("%q: want %s, got %v", text, word, items)
			}
		}
	}
}

func TestCompletionOffersEveryStatement(t *testing.T) {
	c := start(t, Options{NoLive: true}, nil)
	offered := map[string]bool{}
	for _, text := range []string{"block B() {\n  ^\n}", "flow F() {\n  ^\n}", "scenario S {\n  ^\n}"} {
		var items []struct{ Label string }
		c.call("textDocument/completion", c.typing(text), &items)
		for _, item := range items {
			offered[item.Label] = true
		}
	}
	for _, word := range grammar.StatementWords {
		if !offered[word] {
			t.Errorf("`%s` is never offered: add it to statementWords in completion.go", word)
		}
	}
}

func TestSignatureHelp(t *testing.T) {
	c := start(t, Options{NoLive: true}, nil)
	for text, want := range map[string]string{
		"flow F() { Charge(^": "[{block Charge(o: Order)}] 0",
		"func f(a: bool, b: 0..1) -> bool = a\nconst C = f(min(1, 2), (^": "[{func f(a: bool, b: 0..1) -> bool}] 1",
		"const C = Job(tries: ^": "[{Job(kind: Kind, tries: 0..2)}] 1",
		"flow F() { Charge(o)^":  "[] 0",
	} {
		var help struct {
			Signatures      []struct{ Label string }
			ActiveParameter int
		}
		c.call("textDocument/signatureHelp", c.typing(text), &help)
		c.equal(fmt.Sprint(help.Signatures, help.ActiveParameter), want)
	}
}

func TestSemanticTokens(t *testing.T) {
	c := start(t, Options{NoLive: true}, nil)
	c.open("a.flow", "/* 😀\r\n😀 */ state { state: bool }\r\nblock B( oops")
	var tokens struct{ Data []uint32 }
	c.call("textDocument/semanticTokens/full", c.at("a.flow", ""), &tokens)
	var at protocol.Position
	var got []string
	for token := range slices.Chunk(tokens.Data, 5) {
		if token[0] > 0 {
			at.Character = 0
		}
		at.Line, at.Character = at.Line+token[0], at.Character+token[1]
		end := protocol.Position{Line: at.Line, Character: at.Character + token[2]}
		got = append(got, c.textAt("a.flow", protocol.Range{Start: at, End: end})+"="+tokenLegend.TokenTypes[token[3]])
	}
	c.equal(got, "[/* 😀=comment 😀 */=comment state=keyword state=property bool=type block=keyword B=variable]")
}

func TestFormattingAndWritingAFrame(t *testing.T) {
	c := start(t, Options{NoLive: true}, nil)
	c.open("a.flow", strings.ReplaceAll(webhook, "  ", "\t"))
	var edits []protocol.TextEdit
	c.call("textDocument/formatting", c.at("a.flow", ""), &edits)
	c.equal(applied(c.texts["a.flow"], edits), webhook)
	var actions []codeAction
	c.call("textDocument/codeAction", c.at("a.flow", "+= 1"), &actions)
	c.equal(actions[0].Edit.Changes[c.uri("a.flow")][0].NewText, " reads none writes charges")
}

// The client fails on any panic that the server logs.
func TestEveryRequestWhileAModelIsTyped(t *testing.T) {
	file := flowtest.Files(t, "../typecheck/testdata/everything.flow")[0]
	c := start(t, Options{NoLive: true}, nil)
	tokens, _ := grammar.Scan(file)
	for _, token := range tokens {
		typed, rest := file.Text[:token.End()], file.Text[token.End():]
		c.open("a.flow", typed+rest[max(0, strings.Index(rest, "\n")):])
		at := positionIn(typed, len(typed))
		params := object{"textDocument": object{"uri": c.uri("a.flow")}, "position": at, "range": protocol.Range{Start: at, End: at}}
		for _, method := range strings.Fields("completion signatureHelp hover definition codeAction documentSymbol semanticTokens/full") {
			c.call("textDocument/"+method, params, nil)
		}
	}
}
