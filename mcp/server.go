// Package mcp serves a workspace to coding agents over the Model Context Protocol. It is `fgc mcp`, and a Go program
// can serve the same tools with steps of its own.
package mcp

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fgc/fgc/internal/agents/agent"
)

// Class says what a tool may do.
type Class string

// The classes.
const (
	// Read changes nothing.
	Read Class = "read"
	// Write changes flows, drafts and the adoption record.
	Write Class = "write"
	// Execute makes real calls, in flows that a person has enabled.
	Execute Class = "execute"
)

func (c Class) check() error {
	if c != Read && c != Write && c != Execute {
		return fmt.Errorf("%q is no class: want read, write or execute", string(c))
	}
	return nil
}

// Step is a step of one's own: its contract for the catalog, and its binder.
type Step = agent.Step

// Options configure a server.
type Options struct {
	// Dir is the workspace. No path leaves it.
	Dir string
	// Allow has the classes of the tools to serve. Nil is Read and Write.
	Allow []Class
	Steps []Step
	// Elsewhere names handlers that only another program has. A binding to one can be saved, but not executed here.
	Elsewhere []string
	Version   string
	// Transport is by default standard input and output.
	Transport sdk.Transport
}

// room keeps a reply under the 10,000 tokens that clients allow.
const room = 24_000

const instructions = `fgc checks workflows: it explores every order, retry and crash of a small .flow model, and gives the shortest trace that goes wrong.
Read the language with reference, or look things up with catalog. Work in a draft or on inline text until explore passes, then save it.
Every write names the version it started from. Never weaken a property to get a pass. An incomplete check is not a pass.
Only a person can enable a flow for execution, or approve a run.`

// Serve serves one client until it leaves or the context ends.
func Serve(ctx context.Context, options Options) error { return serve(ctx, options, tools()) }

func serve(ctx context.Context, options Options, tools []tool) error {
	if options.Allow == nil {
		options.Allow = []Class{Read, Write}
	}
	if options.Transport == nil {
		options.Transport = lineTransport(os.Stdin, os.Stdout)
	}
	for _, class := range options.Allow {
		if err := class.check(); err != nil {
			return err
		}
	}
	service, err := agent.Open(agent.Options{Dir: options.Dir, Steps: options.Steps, Elsewhere: options.Elsewhere, Room: room})
	if err != nil {
		return err
	}
	defer service.Close()
	// Without this the heap is so small that one edit runs the collector several times. It is never touched.
	ballast := make([]byte, 32<<20)
	defer runtime.KeepAlive(ballast)
	server := newServer(options)
	if err := addTools(server, service, tools, options.Allow); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	server.AddReceivingMiddleware(endingWith(ctx))
	if slices.Contains(options.Allow, Read) {
		watch := addResources(ctx, server, service)
		watching.Go(func() { watch(ctx) })
	}
	if err := server.Run(ctx, options.Transport); ctx.Err() == nil && !isHangUp(err) {
		return err
	}
	return nil
}

// endingWith cancels each request when the server is told to end. The SDK would wait for them.
func endingWith(server context.Context) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(server, cancel)()
			return next(ctx, method, request)
		}
	}
}

// isHangUp tells a client that left with a call open from a fault. The SDK has no error value for it.
func isHangUp(err error) bool { return err != nil && strings.HasSuffix(err.Error(), "is closing: EOF") }

func newServer(options Options) *sdk.Server {
	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}
	settings := &sdk.ServerOptions{Instructions: instructions, Capabilities: capabilities}
	settings.SupportedProtocolVersions = slices.DeleteFunc(sdk.SupportedProtocolVersions(), hasBatches)
	if slices.Contains(options.Allow, Read) {
		// The SDK keeps the subscriptions.
		settings.SubscribeHandler = func(context.Context, *sdk.SubscribeRequest) error { return nil }
		settings.UnsubscribeHandler = func(context.Context, *sdk.UnsubscribeRequest) error { return nil }
	}
	return sdk.NewServer(&sdk.Implementation{Name: "fgc", Version: options.Version}, settings)
}

// hasBatches reports whether a version of the protocol obliges a server to take batches, which this one does not.
func hasBatches(version string) bool { return version == "2025-03-26" }

func addTools(server *sdk.Server, service *agent.Service, tools []tool, allowed []Class) error {
	withheld := map[string]Class{}
	for _, t := range tools {
		if err := t.class.check(); err != nil {
			return fmt.Errorf("tool %s: %w", t.name, err)
		} else if !slices.Contains(allowed, t.class) {
			withheld[t.name] = t.class
		} else if err := t.addTo(server, service); err != nil {
			return fmt.Errorf("tool %s: %w", t.name, err)
		}
	}
	// A tool that is withheld does not exist. This only says why.
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil && withheld[call.Params.Name] != "" {
				message := fmt.Sprintf("%s needs the class %s, which a person can give with `fgc mcp --allow`",
					call.Params.Name, withheld[call.Params.Name])
				return result(&agent.Failure{Code: agent.NotAllowed, Message: message})
			}
			return next(ctx, method, request)
		}
	})
	return nil
}
