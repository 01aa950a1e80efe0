package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/assess/audit"
	"github.com/fgc/fgc/internal/render/draw"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// Validate reports every error in a model, without exploring it.
func (s *Service) Validate(_ context.Context, target Target) (*Check, error) {
	v, file, err := s.open(target)
	if err != nil {
		return nil, err
	}
	_, problems := v.Validate(v.Source(file.Name))
	return s.diagnosed(file.Name, problems), nil
}

// Search is a model, the bounds to explore it under, and for how long.
type Search struct {
	Target
	Constants   map[string]json.RawMessage `json:"constants,omitempty" jsonschema:"overrides, by name"`
	Crashes     *int                       `json:"crashes,omitempty" jsonschema:"how many crashes a path may have; default the model's"`
	Concurrency *int                       `json:"concurrency,omitempty" jsonschema:"how many runs of each flow may be in flight; default the model's"`
	Budget
}

// loaded is a model that is ready to search.
type loaded struct {
	*verify.Model
	name     string
	warnings diag.List
}

func (s *Service) load(request Search, noReduce bool) (m loaded, err error) {
	v, file, err := s.open(request.Target)
	if err != nil {
		return m, err
	}
	source := v.Source(file.Name)
	source.Crashes = request.Crashes
	source.Concurrency = request.Concurrency
	source.NoReduce = noReduce
	source.Defines = map[string]string{}
	for name, value := range request.Constants {
		source.Defines[name] = strings.Trim(string(value), `"`)
	}
	m.name = file.Name
	m.Model, m.warnings = verify.Load(source)
	if m.Model == nil {
		err = &verify.BadModel{Diagnostics: m.warnings}
	}
	return m, err
}

func (s *Service) search(
	ctx context.Context, request Search, use func(context.Context, loaded, verify.Options) (*Check, error),
) (*Check, error) {
	m, err := s.load(request, false)
	if err != nil {
		return nil, err
	}
	ctx, options, stop := request.spend(ctx)
	defer stop()
	c, err := use(ctx, m, options)
	if err == nil {
		s.addDiagnostics(c, m.warnings)
	}
	return c, err
}

// ExploreRequest asks for a search.
type ExploreRequest struct {
	Search
	Finding string `json:"finding,omitempty" jsonschema:"the finding to trace; default the shortest"`
}

// Explore judges a model's properties on every path.
func (s *Service) Explore(ctx context.Context, request ExploreRequest) (*Check, error) {
	return s.search(ctx, request.Search, func(ctx context.Context, m loaded, options verify.Options) (*Check, error) {
		r, err := m.Run(ctx, options)
		if err != nil {
			return nil, err
		}
		r.Instances = compile.Instances(m.Checked)
		return s.explored(m.name, r, request.Finding), nil
	})
}

// TestRequest asks for scenarios to be played.
type TestRequest struct {
	Search
	Pattern string `json:"pattern,omitempty" jsonschema:"a regular expression for the scenarios' names"`
}

// Test plays a model's scenarios.
func (s *Service) Test(ctx context.Context, request TestRequest) (*Check, error) {
	return s.search(ctx, request.Search, func(ctx context.Context, m loaded, options verify.Options) (*Check, error) {
		suite, err := m.Test(ctx, request.Pattern, options)
		if err != nil {
			return nil, err
		}
		scope := s.clip(strings.TrimSpace(suite.Size()+"\n"+suite.BoundsText()), 12)
		c := &Check{Model: m.name, Verdict: suite.Verdict, Scope: scope, Gaps: s.gaps(styleFor(m.name), suite.Gaps)}
		s.addScenarios(c, suite.Scenarios)
		return c, nil
	})
}

// Audit asks how much a model's pass is worth.
func (s *Service) Audit(ctx context.Context, request Search) (*Check, error) {
	return s.search(ctx, request, func(ctx context.Context, m loaded, options verify.Options) (*Check, error) {
		a, err := audit.Run(ctx, m.Model, audit.Options{Options: options, Budget: options.MaxTime})
		if err != nil {
			return nil, err
		}
		c := s.explored(m.name, a.Report, "")
		style := styleFor(m.name)
		s.addScenarios(c, a.Scenarios)
		a.Sections(style, func(title, summary, body string) {
			if summary+body != "" {
				c.Audit += strings.TrimSpace(title+": "+summary) + "\n" + body
			}
		})
		c.Audit = s.clip(c.Audit, 4) + a.ConfidenceText(style)
		return c, nil
	})
}

// GraphRequest asks for a diagram.
type GraphRequest struct {
	Search
	Of     string `json:"of,omitempty" jsonschema:"flow (default), trace or states"`
	Name   string `json:"name,omitempty" jsonschema:"the flow, or the finding"`
	Format string `json:"format,omitempty" jsonschema:"mermaid (default) or dot; for a trace also sequence or itf"`
}

// Text is a reply that is one text.
type Text struct {
	Text string `json:"text"`
}

// Graph draws a model's flows, a trace or its states.
func (s *Service) Graph(ctx context.Context, request GraphRequest) (*Text, error) {
	format, err := draw.ParseFormat(cmp.Or(request.Format, string(draw.Mermaid)))
	if err != nil {
		return nil, badRequest("format: %v", err)
	}
	m, err := s.load(request.Search, request.Of == "states")
	if err != nil {
		return nil, err
	}
	ctx, options, stop := request.spend(ctx)
	defer stop()
	var text string
	switch request.Of {
	case "", "flow":
		text, err = draw.Flows(m.Checked, request.Name, format)
	case "trace":
		text, err = draw.Counterexample(ctx, m.Model, request.Name, format, options)
	case "states":
		text, err = draw.States(ctx, m.Model, format, options)
	default:
		err = badRequest("of: want flow, trace or states")
	}
	// Half a diagram is of no use.
	if room := s.options.Room; room > 0 && len(text) > room {
		err = workspace.Errorf(Failed, "the diagram takes %s, too many for a reply; draw less, or use `fgc graph -o FILE`",
			report.Count(len(text), "byte"))
	}
	return &Text{text}, err
}
