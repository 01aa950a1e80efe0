package agent

import (
	"context"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/authoring/edit"
)

// EditRequest asks what some operations would do.
type EditRequest struct {
	Target
	Operations []edit.Operation `json:"operations" jsonschema:"the changes, made in order"`
	Budget
}

// Proposal is a change that has been judged, and not saved.
type Proposal struct {
	Path string `json:"path"`
	// Base is the version to name when saving it.
	Base string `json:"base"`
	Diff string `json:"diff"`
	Review
	*Check
}

// Edit proposes a change.
func (s *Service) Edit(ctx context.Context, request EditRequest) (*Proposal, error) {
	v, before, err := s.open(request.Target)
	if err != nil {
		return nil, err
	}
	if err := apply(ctx, v, before.Name, request.Operations, request.Draft+request.Text != ""); err != nil {
		return nil, err
	}
	ctx, options, stop := request.spend(ctx)
	defer stop()
	j, err := v.Gate(ctx, options)
	if err != nil {
		return nil, err
	}
	p := &Proposal{Path: before.Name, Base: before.Version, Check: s.judged(j)}
	for _, after := range v.Changes() {
		old := before
		if after.Name != before.Name {
			old, _ = v.Saved(after.Name) // it has been read
		}
		p.Diff += string(diff.Diff(old.Name, []byte(old.Text), after.Name, []byte(after.Text)))
	}
	p.Diff = s.clip(p.Diff, 2)
	if j.Verdict == workspace.Invalid {
		return p, nil
	}
	checks, err := v.Review(ctx, j, options, before)
	p.Review = s.reviewed(checks)
	return p, err
}

// apply makes operations. A draft or inline text is one file, so for those they must reach no other.
func apply(ctx context.Context, v *workspace.View, name string, operations []edit.Operation, oneFile bool) error {
	if err := v.Apply(ctx, name, operations); err != nil {
		return err
	}
	for _, file := range v.Changes() {
		if oneFile && file.Name != name {
			return badRequest("the rename also reaches %s, so it must be made on the saved flow", file.Name)
		}
	}
	return nil
}
