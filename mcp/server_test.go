package mcp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/authoring/templates"
)

func starter() map[string]string {
	template, _ := templates.Find(templates.Default)
	return map[string]string{"m.flow": template.Text}
}

func TestClasses(t *testing.T) {
	for _, class := range []Class{Read, Write, Execute} {
		c := connect(t, Options{Allow: []Class{class}}, nil)
		listed, err := c.ListTools(t.Context(), nil)
		c.must(err)
		for _, tool := range tools() {
			if slices.ContainsFunc(listed.Tools, func(l *sdk.Tool) bool { return l.Name == tool.name }) != (tool.class == class) {
				t.Errorf("%s is wrongly listed or left out under %s", tool.name, class)
			}
			if tool.class != class {
				c.expect(tool.name, nil, `"not_allowed"`)
			} else {
				c.expect(tool.name, nil, "!not_allowed", "!a bug in fgc")
				c.expect(tool.name, object{"surprise": 1}, `"bad_request"`, "surprise")
			}
		}
	}
	unclassed := append(tools(), newTool("new", "", (*service).Validate, ""))
	if err := serve(t.Context(), Options{Dir: t.TempDir()}, unclassed); err == nil || !strings.Contains(err.Error(), "tool new") {
		t.Errorf("a tool with no class gave %v", err)
	}
}

func TestReadToolsWriteNothing(t *testing.T) {
	c := connect(t, Options{Allow: []Class{Read}}, starter())
	m := object{"path": "m.flow"}
	c.expect("validate", m, `"valid"`)
	c.expect("explore", object{"path": "m.flow", "constants": object{"Atomic": false}}, `"fail"`, "Book#2")
	c.expect("explore", object{"path": "m.flow", "constants": object{"Atomic": "false"}, "concurrency": 1}, `"pass`)
	c.expect("test", m, `"pass"`, "2 scenarios", "Bounds: concurrency 2")
	c.expect("test", object{"path": "m.flow", "pattern": "Nothing"}, "no scenario matches")
	c.expect("audit", m, "NeverOverbooked", "model only")
	c.expect("graph", m, "flowchart", "TakeSeat")
	c.expect("graph", object{"path": "m.flow", "of": "trace", "format": "sequence", "constants": object{"Atomic": false}}, "sequenceDiagram")
	c.expect("edit", object{"path": "m.flow", "operations": []object{{"op": "replace", "name": "NeverOverbooked", "text": "invariant NeverOverbooked: true"}}},
		`"checks_changed":["invariant NeverOverbooked"]`, `"fail"`, "Broken: missing_expected_violation")
	c.expect("edit", object{"path": "m.flow", "operations": []object{{"op": "add", "text": 1}}}, `"message":"operations[].text: `)
	rename := object{"op": "rename", "name": "seats", "to": "taken"}
	weaken := object{"op": "replace", "name": "NeverOverbooked", "text": "invariant NeverOverbooked: true"}
	c.expect("edit", object{"path": "m.flow", "operations": []object{rename}}, "len(taken)", "!checks_changed")
	for _, operations := range [][]object{{rename, weaken}, {weaken, rename}} {
		c.expect("edit", object{"path": "m.flow", "operations": operations}, `"checks_changed":["invariant NeverOverbooked"]`)
	}
	c.expect("dry_run", object{"path": "m.flow", "input": object{"r": "a"}}, `"completed"`, `"seats":["a"]`)
	c.expect("history", m, "written outside fgc")
	c.expect("get_flow", object{"path": "m.flow", "name": "Atomic"}, "// Set to false", "!crashes")
	for _, tool := range []string{"list_flows", "list_drafts", "list_runs", "list_tasks", "catalog"} {
		c.expect(tool, nil, `!"error"`)
	}
	if _, err := os.Stat(filepath.Join(c.dir, ".fgc")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a store was made: %v", err)
	}
}

func TestValidateHasEveryErrorWithItsPlace(t *testing.T) {
	c := connect(t, Options{}, map[string]string{"lib/part.flow": "const N = true + 1\n"})
	c.expect("validate", object{"path": "lib/m.flow", "text": "import \"part.flow\"\nstate { paid: bol }\nblock B() reads payd {}\n"},
		`"declaration":"state","field":"paid","file":"lib/m.flow","line":2,"column":15,"source":"bol"`, "write `bool`",
		`"declaration":"block B","field":"reads"`, `"file":"lib/part.flow"`, "!"+filepath.Base(c.dir))
	const bound = "extern block B() via notify() {}\nextern block C() {}\nflow F() { B(); C() }\n"
	c.expect("create_flow", object{"path": "b.flow", "text": bound}, `"rejected"`, "no handler is called notify", "!block C")
	connect(t, Options{Elsewhere: []string{"notify"}}, nil).expect("create_flow", object{"path": "b.flow", "text": bound}, `"enabled":false`)
}

func TestNoPathLeavesTheWorkspace(t *testing.T) {
	const secret = "const Hidden = Hunter2\n"
	c := connect(t, Options{}, map[string]string{
		"m.flow": "const N = 1\n", "../out/x.flow": secret, "../out/x.yaml": "entry: Hunter2\nnodes: []\n",
		".env": secret, "notes.txt": secret, ".git/x.flow": secret, "compose.yaml": "password: Hunter2\n",
	})
	outside := filepath.Join(c.dir, "..", "out")
	paths := []string{"../out/x.flow", "a/../../out/x.flow", filepath.Join(outside, "x.flow"), "../out/x.yaml", ".env", "notes.txt", ".git/x.flow", "compose.yaml"}
	for link, target := range map[string]string{"link.flow": "../out/x.flow", "link.yaml": "../out/x.yaml", "folder": outside, "env.flow": ".env", "dangling.flow": "../out/new.flow"} {
		if os.Symlink(target, filepath.Join(c.dir, link)) == nil {
			paths = append(paths, strings.Replace(link, "folder", "folder/x.flow", 1))
		}
	}
	for _, path := range append(paths, "../out/new.flow", ".fgc/workspace/x.flow") {
		refused := []string{`"error"`, "!Hunter2"}
		for _, tool := range []string{"get_flow", "validate", "explore", "history", "create_draft", "dry_run", "connections"} {
			c.expect(tool, object{"path": path}, refused...)
		}
		c.expect("create_flow", object{"path": path, "text": "const N = 1"}, refused...)
		c.expect("save_flow", object{"path": path, "text": "const N = 1", "base": workspace.VersionOf(secret)}, refused...)
		c.expect("duplicate_flow", object{"path": "m.flow", "to": path}, refused...)
		c.expect("duplicate_flow", object{"path": path, "to": "copy.flow"}, refused...)
		c.expect("validate", object{"text": fmt.Sprintf("import %q", path)}, "unreadable-file", "!Hunter2")
		c.expect("get_draft", object{"draft": path}, `"not_found"`)
	}
	c.expect("start_task", object{"task": "t", "models": []string{"../out/x.flow"}}, `"outside_workspace"`)
	c.expect("list_flows", nil, `"m.flow"`, "!link", "!compose", "!x.flow")
	if os.Symlink(outside, filepath.Join(c.dir, ".fgc")) == nil {
		c.expect("create_flow", object{"path": "n.flow", "text": "const N = 1"}, `"error"`)
		c.expect("start_task", object{"task": "t"}, `"outside_workspace"`)
		c.expect("list_runs", nil, `"outside_workspace"`)
	}
	entries, _ := os.ReadDir(outside)
	if text, _ := os.ReadFile(filepath.Join(outside, "x.flow")); len(entries) != 2 || string(text) != secret {
		t.Errorf("outside there is now %v, %q", entries, text)
	}
}

func TestYAMLFlows(t *testing.T) {
	text := "\uFEFF" + strings.ReplaceAll(readAll(t, "../examples/execution/grade.yaml"), "\n", "\r\n")
	c := connect(t, Options{}, map[string]string{"grade.yaml": text})
	c.expect("explore", object{"path": "grade.yaml"}, `"pass`)
	c.expect("edit", object{"path": "grade.yaml", "operations": []object{{"op": "remove", "name": "x"}}}, "fgc import")
	c.expect("save_flow", object{"path": "grade.yaml", "base": workspace.VersionOf(text), "text": text + "# more\r\n"}, `"enabled":false`)
	c.expect("duplicate_flow", object{"path": "grade.yaml", "to": "copy.yml"}, `"enabled":false`)
	c.expect("list_flows", nil, "grade.yaml", "copy.yml")
}

func TestRepliesAreCompact(t *testing.T) {
	var broken strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&broken, "const Näme%d = Missing%d\n", i, i)
	}
	c := connect(t, Options{}, map[string]string{
		"broken.flow": broken.String(), "line.flow": "// " + strings.Repeat("é", 100_000),
		"deep.flow": "state { n: 0..5000 }\naction Up() when n < 5000 { n += 1 }\ninvariant Low: n < 5000\n",
	})
	for _, call := range []struct {
		tool      string
		arguments object
		want      string
	}{
		{"validate", object{"path": "broken.flow"}, `"diagnostics_omitted"`},
		{"explore", object{"path": "deep.flow"}, "left out"},
		{"save_flow", object{"path": "broken.flow", "base": "old", "text": "x"}, `"next_line"`},
		{"get_flow", object{"path": "line.flow"}, "left out"},
		{"graph", object{"path": "deep.flow", "of": "states"}, `"error"`},
		{"reference", nil, "## Limits"},
		{"catalog", object{"kind": "error"}, "not-owner"},
	} {
		if got := c.reply(call.tool, call.arguments); len(got) > room+room/4 || !strings.Contains(got, call.want) {
			t.Errorf("%s gave %d bytes: %.300s", call.tool, len(got), got)
		}
	}
	whole := ""
	for line := any(1); line != nil; {
		page := c.expect("get_flow", object{"path": "broken.flow", "from_line": line})
		whole, line = whole+page["text"].(string), page["next_line"]
	}
	if whole != broken.String() {
		t.Error("the pages do not add up to the file")
	}
}

func TestBudgetProgressAndCancellation(t *testing.T) {
	t.Setenv("FGC_CACHE", t.TempDir())
	const huge = "state { a: 0..99999, b: 0..99999 }\naction A() when a < 99999 { a += 1 }\naction B() when b < 99999 { b += 1 }\ninvariant I: a + b >= 0\n"
	c := connect(t, Options{}, nil)
	create := object{"path": "huge.flow", "text": huge, "seconds": 0.05}
	c.expect("explore", object{"text": huge, "seconds": 0.05}, `"incomplete"`, "not a pass")
	c.expect("create_flow", create, `"rejected"`, `"incomplete"`)

	ctx, cancel := context.WithCancel(t.Context())
	params := &sdk.CallToolParams{Name: "create_flow", Arguments: object{"path": "huge.flow", "text": huge, "seconds": 3600, "accept_incomplete": true}}
	params.SetProgressToken("token")
	go func() {
		if message := <-c.progress; !strings.Contains(message, "states") {
			t.Errorf("the progress is %q", message)
		}
		cancel()
	}()
	if _, err := c.CallTool(ctx, params); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	// Had the cancelled call saved, this would find the file there. Had it gone on, the server would not end.
	create["accept_incomplete"] = true
	c.expect("create_flow", create, `"enabled":false`, `"incomplete"`)
}

func TestTasks(t *testing.T) {
	c := connect(t, Options{}, starter())
	c.expect("start_task", object{"task": "Book seats"}, "in_progress")
	c.expect("finish_task", nil, "no model to check")
	c.expect("finish_task", object{"models": []string{"m.flow"}}, `"completed"`, `"stale":false`)
	c.write("m.flow", "const N = 1")
	c.expect("list_tasks", nil, `"stale":true`)
}

func TestDraftsAreGuardedToo(t *testing.T) {
	c := connect(t, Options{}, starter())
	c.expect("create_draft", object{"path": "m.flow", "template": "retry"}, `"bad_request"`, "base")
	draft := c.expect("create_draft", object{"path": "new.flow", "text": "block ("}, `"invalid"`)
	at := object{"draft": draft["draft"], "version": draft["version"]}
	c.expect("promote_draft", at, `"rejected"`, "has errors")
	updated := c.expect("update_draft", object{"draft": at["draft"], "version": at["version"], "text": "const N = 1"}, `"valid"`)
	c.expect("delete_draft", at, `"version_conflict"`, "const N = 1")
	at["version"] = updated["version"]
	c.write("new.flow", "const Theirs = 1")
	c.expect("list_drafts", nil, `"stale":true`)
	c.expect("promote_draft", at, `"version_conflict"`, "Theirs")
	c.expect("delete_draft", at, "Deleted")
	c.expect("list_drafts", nil, `"drafts":[]`)
}
