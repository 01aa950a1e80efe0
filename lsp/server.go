// Package lsp is the language server.
//
// One loop owns all state and handles messages in order. Parsing and typechecking happen on it, once for each burst
// of edits. Lowering, exploring and checking files that are not open happen in the background, on text that nothing
// changes, and hand their results back to the loop, which drops those that an edit has overtaken.
package lsp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/standalone"
)

// Options configures a server.
type Options struct {
	Version string
	// NoLive turns off exploring in the background.
	NoLive bool
	// Budget caps each background search. What it leaves at zero gets a default that suits an editor.
	Budget standalone.Options
}

// ErrNoShutdown says that the client sent `exit` without `shutdown`, for which the protocol asks exit status 1.
var ErrNoShutdown = errors.New("the client exited without a shutdown")

type server struct {
	Options
	ctx   context.Context
	out   io.Writer
	asked int64

	initialized, shutDown, exited bool
	client                        capabilities

	folders []string
	// modelsOnDisk walks the folders once, and is replaced when files come or go.
	modelsOnDisk func() []string
	// documents are the open files, by their identity.
	documents map[string]*document
	// stale is set when something must be checked or published again.
	stale     bool
	published map[uri.URI]string
	positions positions

	results           chan func()
	explorer, scanner sync.Mutex // each lets one background job of its kind run
	// importerProblems are those of the closed files that import an open one.
	importerProblems diag.List
	cancelImporters  context.CancelFunc
}

// Serve speaks LSP until the client exits or closes the input.
func Serve(in io.Reader, out io.Writer, options Options) error {
	ctx, cancel := context.WithCancel(context.Background())
	s := &server{
		Options: options, ctx: ctx, out: out, results: make(chan func()), cancelImporters: func() {},
		documents: map[string]*document{}, published: map[uri.URI]string{},
	}
	defer cancel()
	frames := readFrames(ctx, in)
	for !s.exited {
		if len(frames) == 0 {
			s.guard(s.refresh)
		}
		select {
		case frame, open := <-frames:
			if !open {
				return nil
			}
			s.receive(frame)
		case apply := <-s.results:
			s.guard(apply)
		}
	}
	if !s.shutDown {
		return ErrNoShutdown
	}
	return nil
}

func readFrames(ctx context.Context, in io.Reader) <-chan []byte {
	frames := make(chan []byte, 16)
	go func() {
		defer close(frames)
		for reader := bufio.NewReader(in); ; {
			frame, err := readFrame(reader)
			if err != nil {
				return
			}
			select {
			case frames <- frame:
			case <-ctx.Done():
				return
			}
		}
	}()
	return frames
}

// guard keeps a bug in one feature from ending the server.
func (s *server) guard(work func()) {
	defer func() {
		if problem := recover(); problem != nil {
			s.logError(bugReport(problem))
		}
	}()
	work()
}

func bugReport(problem any) string {
	return fmt.Sprintf("internal error in fgc: %v\n%s", problem, debug.Stack())
}

func (s *server) receive(frame []byte) {
	message, err := jsonrpc2.DecodeMessage(frame)
	switch message := message.(type) {
	case *jsonrpc2.Call:
		var result any
		err = jsonrpc2.ErrInternal
		s.guard(func() { result, err = s.call(message.Method(), message.Params()) })
		s.reply(message.ID(), result, err)
	case *jsonrpc2.Notification:
		s.exited = message.Method() == protocol.MethodExit
		if handle := notifications()[message.Method()]; handle != nil && s.initialized && !s.shutDown {
			s.guard(func() {
				if _, err := handle(s, message.Params()); err != nil {
					s.logError(err)
				}
			})
		}
	case nil:
		s.reply(jsonrpc2.ID{}, nil, jsonrpc2.NewError(jsonrpc2.ParseError, "malformed message: "+err.Error()))
	}
}

func (s *server) call(method string, params []byte) (any, error) {
	handle := requests()[method]
	switch {
	case handle == nil:
		return nil, jsonrpc2.ErrMethodNotFound
	case !s.initialized && method != protocol.MethodInitialize:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	case s.shutDown:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	}
	s.refresh()
	return handle(s, params)
}

// background runs a job once it has the turn. The job passes post whatever must touch the server's state.
func (s *server) background(ctx context.Context, turn *sync.Mutex, job func(post func(func()))) {
	post := func(apply func()) {
		select {
		case s.results <- func() {
			if ctx.Err() == nil {
				apply()
				s.stale = true
			}
		}:
		case <-ctx.Done():
		}
	}
	go func() {
		if !settles(ctx) {
			return
		}
		turn.Lock()
		defer turn.Unlock()
		defer func() {
			if problem := recover(); problem != nil {
				report := bugReport(problem)
				post(func() { s.logError(report) })
			}
		}()
		if ctx.Err() == nil {
			job(post)
		}
	}()
}
