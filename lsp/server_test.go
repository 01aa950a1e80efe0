package lsp

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/runtime/standalone"
)

const webhook = `id Order = 2
crashes 0
state {
  seen: set[Order]
  // Counts <b>charges</b>.
  charges: map[Order]0..2
}
block IsNew(o: Order) -> bool { return !(o in seen) }
block Charge(o: Order) { charges[o] += 1 }
block Remember(o: Order) { seen.add(o) }
flow Pay(o: Order) {
  if IsNew(o) {
    Charge(o)
    Remember(o)
  }
}
invariant ChargedOnce(o: Order): charges[o] <= 1
`

type codeAction struct {
	Title string
	Edit  protocol.WorkspaceEdit
}

func TestDiagnosticsAndFixesAfterWideTextAndCRLF(t *testing.T) {
	for _, mark := range []string{"", "\uFEFF"} {
		c := start(t, Options{NoLive: true}, nil)
		c.open("a.flow", mark+"/* 😀é */ state { größe: bool }\r\n/* 😀 */ invariant I: größe")
		c.await("a.flow")
		c.replace("a.flow", ": größe", ": größe or grösse")
		c.replace("a.flow", "größe: bool", "größe: bool, grosse: bool")
		found := c.await("a.flow", "wrong-operator", "undefined")
		c.equal(c.textAt("a.flow", found[0].Range)+" "+c.textAt("a.flow", found[1].Range), "or grösse")
		var actions []codeAction
		c.call("textDocument/codeAction", c.at("a.flow", " or "), &actions)
		c.equal(applied(c.texts["a.flow"], actions[0].Edit.Changes[c.uri("a.flow")]), strings.Replace(c.texts["a.flow"], " or ", " || ", 1))
	}
}

func TestImportersAreRecheckedFromUnsavedText(t *testing.T) {
	const part, user = "state { up: bool }", "import \"../part.flow\"\ninvariant I: up"
	c := start(t, Options{NoLive: true}, map[string]string{"part.flow": part, "sub/closed.flow": user})
	c.open("sub/open.flow", user)
	c.open("part.flow", part)
	c.replace("part.flow", "up", "down")
	c.await("sub/open.flow", "undefined")
	c.await("sub/closed.flow", "undefined")
	c.notify("textDocument/didClose", c.at("part.flow", ""))
	c.await("sub/open.flow")
	c.await("sub/closed.flow")

	c.save("part.flow", "state { up: bool, up: bool }")
	c.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": c.uri("part.flow"), "type": 2}}})
	c.versions["part.flow"] = 0
	c.equal(len(c.await("part.flow", "duplicate")[0].RelatedInformation), 1)
}

func TestCounterexampleComesAndGoes(t *testing.T) {
	c := start(t, Options{}, nil)
	c.open("a.flow", webhook+"reachable Paid: len(seen) > 0\nscenario One { Pay(Order(1)); expect len(seen) == 2 }\n")
	found := c.await("a.flow", "invariant", "oracle_mismatch")[0]
	steps := found.RelatedInformation
	c.equal(strings.HasPrefix(found.Message, "fails in 6 steps: invariant ChargedOnce(Order1)"), true)
	c.equal(len(steps), 6)
	c.equal(steps[5].Message+" at "+c.textAt("a.flow", steps[5].Location.Range), "6. Pay#2 Charge(Order1) (charges[Order1]: 1 -> 2) at Charge(o)")
	counts := regexp.MustCompile(`\d+ states?`)
	c.equal(counts.ReplaceAllString(c.lenses("a.flow"), "N"), "fails · N\nholds · N\nfails · N · oracle mismatch")

	c.replace("a.flow", "crashes 0", "crashes 0; serial")
	c.replace("a.flow", "== 2", "== 1")
	c.equal(counts.ReplaceAllString(c.lenses("a.flow"), "N"), "holds · N\nholds · N\nholds · N")
	c.await("a.flow")

	c.replace("a.flow", "serial", "serial(")
	c.equal(c.lenses("a.flow"), "[]")
}

func TestUnreachedCodeIsDimmed(t *testing.T) {
	c := start(t, Options{}, nil)
	c.open("a.flow", "state { up: bool, n: 0..1 }\naction A() { n = 1; if up { up = false } }\naction B() when up {\n}\ninvariant I: !up")
	found := c.await("a.flow", "unreached_branch", "unreached_action")
	c.equal(c.textAt("a.flow", found[0].Range)+c.textAt("a.flow", found[1].Range), "{ up = false }action B() when up {\n}")
	c.equal(found[0].Tags, []int{1})
}

const endless = "state { s: set[0..40] }\naction A(x: 0..40) { s.add(x) }\ninvariant I: len(s) < 40"

func TestASpentBudgetIsNeverAPass(t *testing.T) {
	c := start(t, Options{Budget: standalone.Options{MaxStates: 100}}, nil)
	c.open("a.flow", endless)
	c.equal(strings.HasPrefix(c.lenses("a.flow"), "incomplete"), true)
}

func TestAnEditCancelsTheSearch(t *testing.T) {
	c := start(t, Options{Budget: standalone.Options{MaxTime: time.Hour, MaxMemory: 4 << 30}}, nil)
	c.open("a.flow", endless)
	time.Sleep(5 * pause)
	c.replace("a.flow", "x: 0..40", "x: 0..1")
	c.equal(c.lenses("a.flow"), "holds · 4 states")
}

func TestAnImportedFileIsJudgedInItsImporter(t *testing.T) {
	c := start(t, Options{}, nil)
	c.open("parts/p.flow", "state { up: bool }\ninvariant Down: !up")
	c.equal(c.lenses("parts/p.flow"), "holds · 1 state")
	c.open("a.flow", "import \"parts/p.flow\"\naction A() { up = true }")
	c.equal(c.lenses("parts/p.flow"), "fails · 2 states · in a.flow")
	c.equal(c.await("parts/p.flow", "invariant")[0].RelatedInformation[0].Location.URI, c.uri("a.flow"))
}

func TestBadMessagesNeverEndTheServer(t *testing.T) {
	c := start(t, Options{}, nil)
	for _, body := range []string{"", "{", "[]", "null", `{"jsonrpc":"2.0"}`, "\xff"} {
		c.frame(body)
		c.equal(c.next().Error.Code, -32700)
	}
	_, _ = io.WriteString(c.in, "Content-Length: x\r\n\r\n{}Nonsense\r\n\r\nContent-Length: 99999999999\r\n\r\n"+strings.Repeat("x", 9000))
	c.equal(c.try("no/such", nil).Error.Code, -32601)
	c.equal(c.try("textDocument/hover", object{"position": "here"}).Error.Code, -32602)
	c.notify("$/unknown", 1)

	c.open("huge.flow", strings.Repeat("// padding\n", load.MaxBytes/10))
	c.await("huge.flow", "too-large")
	c.open("a.flow", webhook)
	c.notify("textDocument/didChange", object{"textDocument": object{"uri": c.uri("closed.flow")}})
	for method := range requests() {
		for _, name := range []string{"huge.flow", "closed.flow", "a.flow"} {
			if strings.HasPrefix(method, "textDocument/") {
				c.try(method, object{"textDocument": object{"uri": c.uri(name)}, "position": object{"line": 1 << 30, "character": 1 << 30}})
			}
		}
	}
	c.call("shutdown", nil, nil)
	c.notify("exit", nil)
	c.must(<-c.ended)
}

func TestExitWithoutShutdown(t *testing.T) {
	c := start(t, Options{}, nil)
	c.notify("exit", nil)
	c.equal(<-c.ended, ErrNoShutdown)
}

func TestAFileThatIsNotOnDisk(t *testing.T) {
	c := start(t, Options{}, nil)
	c.notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:Untitled-1", "text": webhook}})
	for !strings.Contains(fmt.Sprint(c.diagnostics["untitled:Untitled-1"]), "6. Pay#2") {
		c.next()
	}
}
