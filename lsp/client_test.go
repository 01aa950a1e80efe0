package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

type object = map[string]any

type message struct {
	ID             *int
	Method         string
	Params, Result json.RawMessage
	Error          *struct {
		Code    int
		Message string
	}
}

type diagnostic struct {
	Range              protocol.Range
	Severity           int
	Code, Message      string
	Tags               []int
	RelatedInformation []protocol.DiagnosticRelatedInformation
}

type published struct {
	URI         uri.URI
	Version     int
	Diagnostics []diagnostic
}

// client drives a server through pipes, as an editor would.
type client struct {
	testing.TB
	dir         string
	in          io.Writer
	messages    chan message
	ended       chan error
	calls       int
	texts       map[string]string
	versions    map[string]int
	diagnostics map[uri.URI]published
}

const modernClient = `{
	"workspace": {"codeLens": {"refreshSupport": true}, "symbol": {"symbolKind": {"valueSet": [1]}}},
	"textDocument": {
		"hover": {"contentFormat": ["markdown", "plaintext"]},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": {"valueSet": [1]}},
		"publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1]}},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
		"completion": {"completionItemKind": {"valueSet": [1]}},
		"rename": {"prepareSupport": true}
	}
}`

func start(t testing.TB, options Options, files map[string]string) *client {
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	c := &client{
		TB: t, dir: filepath.Join(t.TempDir(), "my modèls"), in: in, messages: make(chan message, 1000), ended: make(chan error, 1),
		texts: map[string]string{}, versions: map[string]int{}, diagnostics: map[uri.URI]published{},
	}
	for name, text := range files {
		c.save(name, text)
	}
	go func() {
		c.ended <- Serve(serverIn, serverOut, options)
		serverOut.Close()
	}()
	go func() {
		for frame := range readFrames(t.Context(), bufio.NewReader(out)) {
			var m message
			if err := json.Unmarshal(frame, &m); err != nil {
				m.Method = protocol.MethodWindowLogMessage
			}
			c.messages <- m
		}
		_, _ = io.Copy(io.Discard, out)
	}()
	t.Cleanup(func() { in.Close() })
	c.call("initialize", object{"rootUri": uri.File(c.dir), "capabilities": json.RawMessage(modernClient)}, nil)
	return c
}

func (c *client) must(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

func (c *client) save(name, text string) {
	path := filepath.Join(c.dir, name)
	c.must(os.MkdirAll(filepath.Dir(path), 0o777))
	c.must(os.WriteFile(path, []byte(text), 0o666))
}

func (c *client) uri(name string) uri.URI { return uri.File(filepath.Join(c.dir, name)) }

func (c *client) frame(body string) {
	fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (c *client) send(m object) {
	m["jsonrpc"] = "2.0"
	body, err := json.Marshal(m)
	c.must(err)
	c.frame(string(body))
}

func (c *client) notify(method string, params any) {
	c.send(object{"method": method, "params": params})
}

func (c *client) next() message {
	c.Helper()
	select {
	case m := <-c.messages:
		switch m.Method {
		case protocol.MethodTextDocumentPublishDiagnostics:
			var p published
			c.must(json.Unmarshal(m.Params, &p))
			c.diagnostics[p.URI] = p
		case protocol.MethodWindowLogMessage:
			c.Fatalf("the server logged %s", m.Params)
		}
		return m
	case <-time.After(30 * time.Second):
		c.Fatalf("nothing more came; the diagnostics are %+v", c.diagnostics)
		return message{}
	}
}

func (c *client) try(method string, params any) message {
	c.Helper()
	c.calls++
	c.send(object{"id": c.calls, "method": method, "params": params})
	for {
		if m := c.next(); m.Method == "" && m.ID != nil && *m.ID == c.calls {
			return m
		}
	}
}

func (c *client) call(method string, params, result any) {
	c.Helper()
	m := c.try(method, params)
	if m.Error != nil {
		c.Fatalf("%s: %s", method, m.Error.Message)
	}
	if result != nil {
		c.must(json.Unmarshal(m.Result, result))
	}
}

func (c *client) open(name, text string) {
	c.texts[name] = text
	c.versions[name]++
	c.notify("textDocument/didOpen", object{"textDocument": object{"uri": c.uri(name), "version": c.versions[name], "text": text}})
}

func positionIn(text string, offset int) protocol.Position {
	line := text[strings.LastIndex(text[:offset], "\n")+1 : offset]
	return protocol.Position{Line: uint32(strings.Count(text[:offset], "\n")), Character: uint32(len(utf16.Encode([]rune(line))))}
}

func offsetIn(text string, at protocol.Position) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:at.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[at.Line]))[:at.Character])))
}

func (c *client) rangeOf(name, part string) protocol.Range {
	text := c.texts[name]
	at := strings.Index(text, part)
	if c.Helper(); at < 0 {
		c.Fatalf("no %q in %s", part, text)
	}
	return protocol.Range{Start: positionIn(text, at), End: positionIn(text, at+len(part))}
}

func (c *client) textAt(name string, r protocol.Range) string {
	return c.texts[name][offsetIn(c.texts[name], r.Start):offsetIn(c.texts[name], r.End)]
}

func (c *client) replace(name, old, text string) {
	c.versions[name]++
	c.notify("textDocument/didChange", object{
		"textDocument":   object{"uri": c.uri(name), "version": c.versions[name]},
		"contentChanges": []object{{"range": c.rangeOf(name, old), "text": text}},
	})
	c.texts[name] = strings.Replace(c.texts[name], old, text, 1)
}

// at is the parameters of any request about the start of some text.
func (c *client) at(name, part string) object {
	r := c.rangeOf(name, part)
	return object{"textDocument": object{"uri": c.uri(name)}, "position": r.Start, "range": r}
}

// await waits until the current text of a file has diagnostics with just these codes.
func (c *client) await(name string, codes ...string) []diagnostic {
	c.Helper()
	for ; ; c.next() {
		p, ok := c.diagnostics[c.uri(name)]
		if ok && p.Version == c.versions[name] && slices.EqualFunc(p.Diagnostics, codes, func(d diagnostic, code string) bool { return d.Code == code }) {
			return p.Diagnostics
		}
	}
}

// lenses waits for the verdicts.
func (c *client) lenses(name string) string {
	for ; ; c.next() {
		var lenses []struct{ Command struct{ Title string } }
		c.call("textDocument/codeLens", c.at(name, ""), &lenses)
		if titles := fmt.Sprint(lenses); !strings.Contains(titles, "checking") {
			return strings.NewReplacer("}} {{", "\n", "[{{", "", "}}]", "").Replace(titles)
		}
	}
}

func applied(text string, edits []protocol.TextEdit) string {
	for _, edit := range slices.Backward(edits) {
		text = text[:offsetIn(text, edit.Range.Start)] + edit.NewText + text[offsetIn(text, edit.Range.End):]
	}
	return text
}

func (c *client) equal(got, want any) {
	if c.Helper(); fmt.Sprint(got) != fmt.Sprint(want) {
		c.Errorf("got  %v\nwant %v", got, want)
	}
}
