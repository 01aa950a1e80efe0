package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/internal/agents/agent"
	"github.com/fgc/fgc/internal/agents/workspace"
)

type object = map[string]any

// session is the SDK's client, connected to a process of `fgc mcp`.
type session struct {
	*sdk.ClientSession
	t       *testing.T
	process *exec.Cmd
	updated chan string
}

// withOwnState is an environment in which fgc leaves the user's record of stores alone.
func withOwnState(dir string) []string {
	return append(os.Environ(), "FGC_STATE="+filepath.Join(dir, ".state"))
}

func connect(t *testing.T, dir string, flags ...string) *session {
	t.Helper()
	s := &session{t: t, process: exec.Command("fgc", append([]string{"mcp"}, flags...)...), updated: make(chan string, 100)}
	s.process.Env = withOwnState(dir)
	s.process.Dir, s.process.Stderr = dir, os.Stderr
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ResourceUpdatedHandler: func(_ context.Context, r *sdk.ResourceUpdatedNotificationRequest) { s.updated <- r.Params.URI },
	})
	var err error
	if s.ClientSession, err = client.Connect(t.Context(), &sdk.CommandTransport{Command: s.process}, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// try decodes a reply into the type that the server has for it, and refuses a key that the type lacks.
func try[Reply any](s *session, tool string, arguments object) (reply Reply, failure agent.Failure, err error) {
	result, err := s.CallTool(s.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return reply, failure, err
	}
	decoder := json.NewDecoder(strings.NewReader(result.Content[0].(*sdk.TextContent).Text))
	if decoder.DisallowUnknownFields(); result.IsError {
		err = decoder.Decode(&failure)
	} else {
		err = decoder.Decode(&reply)
	}
	return reply, failure, err
}

func call[Reply any](s *session, tool string, arguments object) Reply {
	s.t.Helper()
	reply, failure, err := try[Reply](s, tool, arguments)
	if err != nil || failure.Code != "" {
		s.t.Fatalf("%s: %v %+v %v", tool, err, failure, failure.Check)
	}
	return reply
}

func (s *session) refused(code workspace.Code, tool string, arguments object) agent.Failure {
	s.t.Helper()
	reply, failure, err := try[object](s, tool, arguments)
	if err != nil || failure.Code != code {
		s.t.Fatalf("%s: got %v, %+v, %v; want %s", tool, reply, failure, err, code)
	}
	return failure
}

func (s *session) want(holds bool, reply any) {
	s.t.Helper()
	if !holds {
		text, _ := json.MarshalIndent(reply, "", " ")
		s.t.Fatalf("unexpected reply: %s", text)
	}
}

func writeText(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func asPerson(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("fgc", args...)
	cmd.Env = withOwnState(dir)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("fgc %v: %v\n%s", args, err, out)
	}
}

const payModel = `crashes 0
id Order = 2

// How often each order was charged.
state { charges: map[Order]0..2 }

block IsNew(o: Order) -> bool { return charges[o] == 0 }
extern block Charge(o: Order) via print(msg: "charged {{ o }}") { charges[o] += 1 }

flow Pay(o: Order) key o concurrency 1 each {
  if IsNew(o) { Charge(o) }
}

invariant Once(o: Order): charges[o] <= 1
`

func TestAnAgentsDay(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s, pay := connect(t, dir), object{"path": "pay.flow"}

	found := call[agent.Found](s, "catalog", object{"query": "concurrency"})
	s.want(found.Entries[0].Name == "flow", found)
	learned := call[agent.Check](s, "validate", object{"text": found.Entries[0].Example})
	s.want(learned.Verdict == agent.Valid, learned)
	reference := call[agent.Text](s, "reference", nil)
	s.want(strings.Contains(reference.Text, "## Properties"), reference)

	created := call[agent.Saved](s, "create_flow", object{"path": "pay.flow", "text": payModel})
	s.want(created.Verdict == "pass" && !created.Enabled, created)

	// A patch brings a counterexample. It can be a draft, and cannot be saved.
	loosen := []object{{"op": "remove_clause", "name": "Pay", "match": "concurrency"}}
	proposal := call[agent.Proposal](s, "edit", object{"path": "pay.flow", "operations": loosen})
	s.want(proposal.Base == created.Version && strings.Contains(proposal.Diff, "+flow Pay(o: Order) key o {") &&
		slices.Contains(proposal.Findings, "invariant:Once") && strings.Contains(proposal.Trace, "Pay#2"), proposal)
	s.refused(workspace.Rejected, "save_flow", object{"path": "pay.flow", "base": created.Version, "operations": loosen})
	draft := call[agent.Draft](s, "create_draft", pay)
	draft = call[agent.Draft](s, "update_draft", object{"draft": draft.ID, "version": draft.Version, "operations": loosen})
	rejected := s.refused(workspace.Rejected, "promote_draft", object{"draft": draft.ID, "version": draft.Version})
	s.want(rejected.Check.Trace == proposal.Trace, rejected)

	// The fix, by another server.
	s.want(s.Close() == nil, "the server failed as it ended")
	s = connect(t, dir)
	fix := []object{
		{"op": "add_field", "text": "claimed: set[Order]"},
		{"op": "rename", "name": "IsNew", "to": "Claim"},
		{"op": "replace_statement", "name": "Claim", "match": "return", "text": "if o in claimed { return false }\nclaimed.add(o)\nreturn true"},
	}
	misspelt := s.refused(agent.OperationFailed, "update_draft", object{"draft": draft.ID, "version": draft.Version,
		"operations": append(fix[:3:3], object{"op": "remove", "name": "Onse"})})
	s.want(*misspelt.Operation == 3, misspelt)
	draft = call[agent.Draft](s, "update_draft", object{"draft": draft.ID, "version": draft.Version, "operations": fix})
	explored := call[agent.Check](s, "explore", object{"draft": draft.ID})
	s.want(explored.Verdict == "pass", explored)

	// A person edits the file meanwhile.
	s.want(s.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "fgc://flows/pay.flow"}) == nil, "no subscription")
	const addition = "reachable Charges: exists o in Order: charges[o] == 1\n"
	// The client subscribes in the background, so the first change may come too soon.
	for tries, notified := 0, false; !notified; tries++ {
		s.want(tries < 60, "no notification")
		writeText(t, filepath.Join(dir, "pay.flow"), fmt.Sprint(payModel, "// typing ", tries))
		select {
		case uri := <-s.updated:
			notified = uri == "fgc://flows/pay.flow"
		case <-time.After(2 * time.Second):
		}
	}
	writeText(t, filepath.Join(dir, "pay.flow"), payModel+addition)
	s.refused(workspace.VersionConflict, "save_flow", object{"path": "pay.flow", "base": created.Version, "operations": fix})
	theirs := s.refused(workspace.VersionConflict, "promote_draft", object{"draft": draft.ID, "version": draft.Version}).Current
	s.want(theirs.Text == payModel+addition, theirs)
	draft = call[agent.Draft](s, "update_draft", object{"draft": draft.ID, "version": draft.Version, "base": theirs.Version,
		"operations": []object{{"op": "add", "text": addition}}})
	promoted := call[agent.Saved](s, "promote_draft", object{"draft": draft.ID, "version": draft.Version})
	source := call[agent.Source](s, "get_flow", pay)
	s.want(source.Version == promoted.Version && strings.Contains(source.Text, "// How often") && strings.Contains(source.Text, "Claim(o)"), source)
	s.refused(workspace.NotFound, "get_draft", object{"draft": draft.ID})

	// A rollback, and its undoing.
	call[agent.Saved](s, "rollback", object{"path": "pay.flow", "base": promoted.Version, "to": theirs.Version})
	s.want(call[agent.Source](s, "get_flow", pay).Text == theirs.Text, "not rolled back")
	call[agent.Saved](s, "rollback", object{"path": "pay.flow", "base": theirs.Version, "to": promoted.Version})
	history := call[agent.History](s, "history", pay)
	s.want(slices.EqualFunc(history.Revisions, []string{promoted.Version, theirs.Version, promoted.Version, theirs.Version, created.Version},
		func(r agent.Revision, version string) bool { return r.Version == version }), history)

	dry := call[agent.Run](s, "dry_run", object{"path": "pay.flow", "input": object{"o": "o-1"}})
	s.want(dry.Status == durable.Completed && strings.Contains(dry.Log, "Charge") && dry.Printed == "", dry)
	s.want(len(call[agent.Runs](s, "list_runs", nil).Runs) == 0, "a dry run was stored")

	// Execution needs the class, and a person.
	start := object{"path": "pay.flow", "input": object{"o": "o-1"}, "request_key": "first"}
	s.refused(agent.NotAllowed, "start_run", start)
	s = connect(t, dir, "--allow", "read,write,execute")
	s.refused(workspace.Disabled, "start_run", start)
	asPerson(t, dir, "enable", "pay.flow")
	run := call[agent.Run](s, "start_run", start)
	s.want(run.Status == durable.Completed && run.Printed == "charged o-1\n", run)
	again := call[agent.Run](s, "start_run", start)
	s.want(again.ID == run.ID && again.Printed == "" && len(call[agent.Runs](s, "list_runs", nil).Runs) == 1, again)
	call[agent.Saved](s, "duplicate_flow", object{"path": "pay.flow", "to": "copy.flow"})
	s.refused(workspace.Disabled, "start_run", object{"path": "copy.flow", "request_key": "copy"})
	call[agent.Saved](s, "rollback", object{"path": "pay.flow", "base": promoted.Version, "to": created.Version})
	call[agent.Saved](s, "rollback", object{"path": "pay.flow", "base": created.Version, "to": promoted.Version})
	s.refused(workspace.Disabled, "start_run", start)
}

func TestEachToolsCommandExists(t *testing.T) {
	manual, err := os.ReadFile("../../docs/agents.md")
	commands := regexp.MustCompile("`fgc ([a-z][a-z ]*)").FindAllStringSubmatch(string(manual), -1)
	if err != nil || len(commands) < 30 {
		t.Fatal(err, commands)
	}
	for _, command := range commands {
		if _, rest, err := newRoot().Find(strings.Fields(command[1])); err != nil || len(rest) > 0 {
			t.Errorf("docs/agents.md has %s", command[0])
		}
	}
}

func TestTwentyWritersLoseNoUpdate(t *testing.T) {
	t.Parallel()
	const servers, writers = 5, 20
	dir := t.TempDir()
	writeText(t, filepath.Join(dir, "pay.flow"), payModel)
	var sessions []*session
	for range servers {
		sessions = append(sessions, connect(t, dir))
	}
	var writing sync.WaitGroup
	for i := range writers {
		writing.Go(func() {
			add := []object{{"op": "add", "text": fmt.Sprintf("const Writer%d = %d", i, i)}}
			for base := workspace.VersionOf(payModel); ; {
				_, failure, err := try[agent.Saved](sessions[i%servers], "save_flow", object{"path": "pay.flow", "base": base, "operations": add, "seconds": 300})
				if failure.Code != workspace.VersionConflict {
					if err != nil || failure.Code != "" {
						t.Error(err, failure)
					}
					return
				}
				base = failure.Current.Version
			}
		})
	}
	writing.Wait()
	s := sessions[0]
	source := call[agent.Source](s, "get_flow", object{"path": "pay.flow"})
	for i := range writers {
		s.want(strings.Count(source.Text, fmt.Sprintf("const Writer%d =", i)) == 1, source)
	}
	history := call[agent.History](s, "history", object{"path": "pay.flow"})
	s.want(len(history.Revisions) == workspace.MaxRevisions && history.Revisions[0].Version == source.Version, history)
}

// A server renames a constant in three files over and over, and is killed as soon as a save is seen to be under way.
func TestKillDuringASaveLosesNoFile(t *testing.T) {
	t.Parallel()
	dir, random := t.TempDir(), rand.New(rand.NewPCG(8, 8))
	texts := map[string]string{"part.flow": "const N0 = 1\n", "a.flow": "import \"part.flow\"\n\nconst A = N0\n", "b.flow": "import \"part.flow\"\n\nconst B = N0\n"}
	for name, text := range texts {
		writeText(t, filepath.Join(dir, name), text)
	}
	constant, journal := regexp.MustCompile(`N\d+`), filepath.Join(dir, ".fgc", "workspace", "journal.json")
	acknowledged := ""
	for round := 1; round <= 20; round++ {
		s := connect(t, dir)
		part := call[agent.Source](s, "get_flow", object{"path": "part.flow"})
		for name, text := range texts {
			source := call[agent.Source](s, "get_flow", object{"path": name})
			s.want(source.Text == constant.ReplaceAllString(text, constant.FindString(part.Text)), source)
			history := call[agent.History](s, "history", object{"path": name})
			s.want(history.Revisions[0].Version == source.Version && (history.Revisions[0].Why == "edited" || source.Text == text), history)
		}
		history := call[agent.History](s, "history", object{"path": "part.flow"})
		s.want(acknowledged == "" || slices.ContainsFunc(history.Revisions, func(r agent.Revision) bool { return r.Version == acknowledged }), history)
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			for i, name, base := 1000*round, constant.FindString(part.Text), part.Version; ; i++ {
				rename := []object{{"op": "rename", "name": name, "to": fmt.Sprint("N", i)}}
				saved, failure, err := try[agent.Saved](s, "save_flow", object{"path": "part.flow", "base": base, "operations": rename})
				if failure.Code != "" {
					t.Error(failure)
				}
				if err != nil || failure.Code != "" {
					return
				}
				name, base, acknowledged = fmt.Sprint("N", i), saved.Version, saved.Version
			}
		}()
		for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); {
			staged, _ := filepath.Glob(filepath.Join(dir, ".*.fgc-new"))
			if _, err := os.Stat(journal); err == nil || round%4 == 0 && len(staged) > 0 {
				break
			}
		}
		time.Sleep(time.Duration(random.IntN(2)*random.IntN(500)) * time.Microsecond)
		s.want(s.process.Process.Kill() == nil, "not killed")
		<-stopped
	}
}
