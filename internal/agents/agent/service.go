// Package agent is what a coding agent can do with a workspace: learn, check, edit, keep and run. Each ability is one
// method, from a request to a compact reply, behind both `fgc mcp` and the command line. It prints nothing.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/durable/steps/catalog"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// Step is a step that a Go program registers: what the catalog says of it, and how it is bound.
type Step struct {
	catalog.Step
	Bind bind.Binder
}

// Options configure a Service.
type Options struct {
	Dir   string
	Steps []Step
	// Elsewhere names handlers that only another program has. A binding to one can be saved, but not executed here.
	Elsewhere []string
	// Room is how many bytes one part of a reply may take. 0 is any.
	Room int
}

// Service is an open workspace. It is safe for concurrent use.
type Service struct {
	Workspace *workspace.Workspace
	options   Options
	// Runs outlive the calls that start them, until Close.
	life    context.Context
	end     context.CancelFunc
	driving sync.WaitGroup
}

// Open opens a workspace.
func Open(options Options) (s *Service, err error) {
	s = &Service{options: options}
	known := bind.Registry{}
	for _, name := range options.Elsewhere {
		known.Handle(name, nil)
	}
	// Saving does not depend on which secrets are set.
	maps.Copy(known, s.handlers(steps.Options{Getenv: func(string) string { return "set" }}))
	if s.Workspace, err = workspace.Open(options.Dir, known); err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s, nil
}

// Close interrupts the runs that are still being driven.
func (s *Service) Close() error {
	s.end()
	s.driving.Wait()
	return s.Workspace.Close()
}

func (s *Service) handlers(options steps.Options) bind.Registry {
	registry := steps.Registry(options)
	for _, step := range s.options.Steps {
		registry[step.Name] = step.Bind
	}
	return registry
}

// The bounds of a Budget.
const (
	DefaultSeconds = 10
	MaxSeconds     = 86400
)

// Budget is how long a request may take.
type Budget struct {
	Seconds float64 `json:"seconds,omitempty" jsonschema:"time budget; default 10"`
}

func (b Budget) duration() time.Duration {
	return time.Duration(min(cmp.Or(max(b.Seconds, 0), DefaultSeconds), MaxSeconds) * float64(time.Second))
}

type progressKey struct{}

// WithProgress makes the searches of a request tell a listener how far they are. It may be called from any goroutine.
func WithProgress(ctx context.Context, listener func(explore.Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, listener)
}

// spend bounds all the searches of a request together.
func (b Budget) spend(ctx context.Context) (context.Context, verify.Options, context.CancelFunc) {
	var options verify.Options
	options.MaxTime = b.duration()
	options.Progress, _ = ctx.Value(progressKey{}).(func(explore.Progress))
	ctx, stop := context.WithTimeout(ctx, b.duration()+b.duration()/20)
	return ctx, options, stop
}

// Target is a model: a file, a draft, or text that stands in for a file.
type Target struct {
	Path  string `json:"path,omitempty" jsonschema:"a flow's path from the workspace"`
	Draft string `json:"draft,omitempty" jsonschema:"or a draft's id"`
	Text  string `json:"text,omitempty" jsonschema:"or a model's source, read as if it lay at path"`
}

const inlineName = "inline.flow"

func badRequest(format string, args ...any) error {
	return workspace.Errorf(workspace.BadRequest, format, args...)
}

// open gives the workspace as it would be with the target saved.
func (s *Service) open(t Target) (v *workspace.View, file workspace.File, err error) {
	switch v = s.Workspace.View(); {
	case t == Target{}, t.Draft != "" && t.Path+t.Text != "":
		err = badRequest("give a path, a draft or text")
	case t.Draft != "":
		var d workspace.Draft
		d, err = v.Draft(t.Draft)
		if err == nil {
			file, err = v.Set(d.Name, string(d.Text))
		}
	case t.Text != "":
		file, err = v.Set(cmp.Or(t.Path, inlineName), t.Text)
	default:
		file, err = v.File(t.Path)
	}
	return v, file, err
}

// local writes the paths in a text from the workspace's folder.
func (s *Service) local(text string) string {
	if filepath.Dir(s.Workspace.Dir) == s.Workspace.Dir {
		return text
	}
	return strings.ReplaceAll(text, s.Workspace.Dir+string(filepath.Separator), "")
}

// clip leaves out the middle of a text that does not fit in a share of the room.
func (s *Service) clip(text string, shares int) string {
	half := s.options.Room / shares / 2
	if half == 0 || len(text) <= 2*half {
		return text
	}
	head, tail := text[:half], text[len(text)-half:]
	if cut := strings.LastIndexByte(head, '\n'); cut >= 0 {
		head = head[:cut+1]
	}
	tail = tail[strings.IndexByte(tail[:half-1], '\n')+1:]
	return strings.ToValidUTF8(head+"[... "+report.Count(len(text)-len(head)-len(tail), "byte")+" left out ...]\n"+tail, "")
}

// few keeps as many lines as fit in a share of the room, and counts the rest.
func (s *Service) few(lines []string, shares int) []string {
	used := 0
	for i := range lines {
		lines[i] = s.clip(lines[i], 2*shares)
		used += len(lines[i])
		if s.options.Room > 0 && used > s.options.Room/shares {
			return append(lines[:i:i], fmt.Sprintf("and %d more", len(lines)-i))
		}
	}
	return lines
}
