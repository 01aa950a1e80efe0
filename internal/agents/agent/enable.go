package agent

import (
	"context"
	"os"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/durable/steps/catalog"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// EnableRequest lets agents execute a flow. No tool may offer it.
type EnableRequest struct {
	FlowPath
	// Version is the one that the person has read, if they say.
	Version string
	Budget
}

// Enabled says what agents may now do.
type Enabled struct {
	Flow
	Hash        string         `json:"hash"`
	Calls       []string       `json:"calls"`
	Connections []catalog.Need `json:"connections"`
	// Checks is what has been done to the checks since the version that Since describes.
	Checks *compare.Summary `json:"checks"`
	Since  string           `json:"checks_since"`
}

// Enable lets agents execute a flow, which must pass its check, until it or an import changes.
func (s *Service) Enable(ctx context.Context, request EnableRequest) (*Enabled, error) {
	v, file, err := s.open(Target{Path: request.Path})
	if err == nil && request.Version != "" {
		err = file.Expect(request.Version)
	}
	if err != nil {
		return nil, err
	}
	checked, problems := v.Validate(v.Source(file.Name))
	if checked == nil {
		return nil, &verify.BadModel{Diagnostics: problems}
	}
	m, err := executable(v, file)
	if err != nil {
		return nil, err
	}
	ctx, options, stop := request.spend(ctx)
	defer stop()
	if _, err := m.Check(ctx, options); err != nil {
		return nil, err
	}
	enabled := &Enabled{
		Flow: Flow{Path: file.Name, Version: file.Version, Enabled: true},
		Hash: m.Hash, Calls: []string{}, Connections: needs(m.Checked, ""),
	}
	if enabled.Unchecked, err = staysUnchecked(ctx, v, file.Name, checked, options); err != nil {
		return nil, err
	}
	if err := enabled.sinceBaseline(ctx, v, checked, options); err != nil {
		return nil, err
	}
	for _, b := range m.Checked.Behaviours {
		if b.Via != nil {
			enabled.Calls = append(enabled.Calls, b.Name+" via "+b.Via.Source())
		} else if b.Decl.Extern {
			enabled.Calls = append(enabled.Calls, b.Name+", for which a Go program must register a handler")
		}
	}
	return enabled, v.Enable(file.Name, m.Hash, !enabled.Unchecked)
}

// staysUnchecked reports whether a flow whose search has passed is marked unchecked, and its scenarios do not pass.
func staysUnchecked(
	ctx context.Context, v *workspace.View, name string, m *verify.Model, options verify.Options,
) (bool, error) {
	unchecked, err := v.Unchecked()
	if err != nil || !unchecked[name] {
		return false, err
	}
	suite, err := m.Test(ctx, "", options)
	if err != nil {
		return false, err
	}
	return suite.Verdict.ExitStatus(false) != report.ExitPass, nil
}

func executable(v *workspace.View, file workspace.File) (*compile.Model, error) {
	return compile.Read(v.Path(file.Name), compile.Settings{}, v.Read)
}

// enabledModel compiles a flow that a person has enabled as it is.
func (s *Service) enabledModel(path string) (*compile.Model, error) {
	v, file, err := s.open(Target{Path: path})
	if err != nil {
		return nil, err
	}
	enabled, err := v.Enablement()
	if err != nil {
		return nil, err
	}
	// The view reads each file once, so what is compiled is what was found enabled.
	if !v.IsEnabled(enabled, file.Name) {
		return nil, workspace.Errorf(workspace.Disabled,
			"%s is disabled at version %s; ask a person to read it, and to run `fgc enable` on it", file.Name, file.Version)
	}
	return executable(v, file)
}

// Disable stops agents from starting a flow, and from making any more calls in its runs.
func (s *Service) Disable(_ context.Context, request FlowPath) (*Text, error) {
	name, err := s.Workspace.Name(request.Path)
	if err != nil {
		return nil, err
	}
	was, err := s.Workspace.Disable(name)
	if err == nil && !was {
		_, err = s.Workspace.View().File(name) // a misspelt name must not pass
	}
	return &Text{name + " is disabled.\n"}, err
}

// mayContinue refuses a model that no person has enabled, or that one has disabled since.
func (s *Service) mayContinue(hash string) error {
	enabled, err := s.Workspace.Enablement()
	if err == nil && !enabled.MayContinue(hash) {
		err = workspace.Errorf(workspace.Disabled,
			"the run is on a source that is not enabled; a person can go on with it at the command line")
	}
	return err
}

// notEnabled carries that refusal out of a binder, which can only give diagnostics. No reply shows it as one.
const notEnabled = diag.Code(workspace.Disabled)

// permittedHandlers ask before each call. A run stays on the source that it began with, and one run frees
// others, so a check at the start alone would let a request make the calls of a source that nobody enabled.
func (s *Service) permittedHandlers() bind.Registry {
	registry := s.handlers(steps.Options{})
	for name, binder := range registry {
		registry[name] = func(b bind.Binding) (durable.Handler, diag.List) {
			hash := b.Model.Hash()
			if err := s.mayContinue(hash); err != nil {
				return nil, diag.List{diag.Errorf(notEnabled, diag.Span{}, "%v", err)}
			}
			handler, problems := binder(b)
			return func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
				if err := s.mayContinue(hash); err != nil {
					return durable.Reply{}, durable.NotMade(err)
				}
				return handler(ctx, call)
			}, problems
		}
	}
	return registry
}

// ConnectionsRequest asks what a flow needs.
type ConnectionsRequest struct {
	Target
	Flow string `json:"flow,omitempty" jsonschema:"default all"`
}

// Connections lists connections. Each has the name of its secret, and never the value.
type Connections struct {
	Connections []catalog.Need `json:"connections"`
}

func needs(model *typecheck.Model, flow string) []catalog.Need {
	return append([]catalog.Need{}, catalog.Needs(model, flow, os.Getenv)...)
}

// Connections says which connections a model needs, and whether each has its secret.
func (s *Service) Connections(_ context.Context, request ConnectionsRequest) (*Connections, error) {
	m, err := s.load(Search{Target: request.Target}, false)
	if err != nil {
		return nil, err
	}
	if request.Flow != "" && !slices.ContainsFunc(m.Checked.Behaviours, func(b *typecheck.Behaviour) bool {
		return b.Name == request.Flow && b.Decl.Kind == ast.Flow
	}) {
		return nil, workspace.Errorf(workspace.NotFound, "%s has no flow %s", m.name, request.Flow)
	}
	return &Connections{needs(m.Checked, request.Flow)}, nil
}
