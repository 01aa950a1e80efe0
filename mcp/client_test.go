package mcp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fgc/fgc/internal/agents/agent"
)

type object = map[string]any

// client talks to a server in this process, with every class unless the options say otherwise.
type client struct {
	*sdk.ClientSession
	testing.TB
	dir      string
	progress chan string
}

func connect(t testing.TB, options Options, files map[string]string) *client {
	t.Setenv("FGC_STATE", t.TempDir())
	t.Helper()
	c := &client{TB: t, dir: filepath.Join(t.TempDir(), "my wörk"), progress: make(chan string, 10000)}
	c.write(".keep", "")
	for name, text := range files {
		c.write(name, text)
	}
	if options.Allow == nil {
		options.Allow = []Class{Read, Write, Execute}
	}
	ours, theirs := sdk.NewInMemoryTransports()
	options.Dir, options.Transport = c.dir, theirs
	ended := make(chan error)
	go func() { ended <- Serve(context.Background(), options) }()
	var err error
	c.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { c.progress <- r.Params.Message },
	}).Connect(context.Background(), ours, nil)
	c.must(err)
	t.Cleanup(func() {
		c.must(c.Close())
		c.must(<-ended)
	})
	return c
}

func (c *client) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *client) write(name, text string) {
	path := filepath.Join(c.dir, name)
	c.must(os.MkdirAll(filepath.Dir(path), 0o777))
	c.must(os.WriteFile(path, []byte(text), 0o666))
}

func (c *client) reply(tool string, arguments object) string {
	c.Helper()
	result, err := c.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	c.must(err)
	if len(result.Content) != 1 || result.StructuredContent != nil {
		c.Fatalf("%s: the reply is not one text: %+v", tool, result)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != strings.HasPrefix(text, `{"error":`) {
		c.Fatalf("%s: isError is %t for %s", tool, result.IsError, text)
	}
	return text
}

// expect calls a tool, whose reply must have each text, and none of those that start with "!".
func (c *client) expect(tool string, arguments object, texts ...string) (reply object) {
	c.Helper()
	got := c.reply(tool, arguments)
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(got, text) == absent {
			c.Fatalf("%s: %q should be there: %t\n%.2000s", tool, text, !absent, got)
		}
	}
	c.must(json.Unmarshal([]byte(got), &reply))
	return reply
}

// asPerson uses the service as the command line does.
func (c *client) asPerson(steps ...Step) *agent.Service {
	s, err := agent.Open(agent.Options{Dir: c.dir, Steps: steps})
	c.must(err)
	c.Cleanup(func() { c.must(s.Close()) })
	return s
}
