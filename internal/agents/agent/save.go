package agent

import (
	"cmp"
	"context"

	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/authoring/templates"
)

// Saving is what every way of saving takes.
type Saving struct {
	Message          string `json:"message,omitempty" jsonschema:"why, for the history"`
	AcceptIncomplete bool   `json:"accept_incomplete,omitempty" jsonschema:"save even if the search does not finish"`
	Budget
}

// Saved is a flow as it has been saved, with the others that a rename changed.
type Saved struct {
	Flow
	Others []Flow `json:"others,omitempty"`
	Review
	*Check
}

// save is the one way from a view to the disk.
func (s *Service) save(ctx context.Context, v *workspace.View, name string, how Saving, what workspace.Save) (*Saved, error) {
	ctx, options, stop := how.spend(ctx)
	defer stop()
	what.Options = options
	what.Why = cmp.Or(how.Message, what.Why)
	what.AcceptIncomplete = how.AcceptIncomplete
	j, err := v.Save(ctx, what)
	if err != nil {
		return nil, err
	}
	// A save that changes nothing leaves a flow enabled. Without the record nothing is.
	enabled, _ := v.Enablement()
	unchecked, _ := v.Unchecked() // The save has just read it.
	saved := &Saved{Check: s.judged(j), Review: s.reviewed(j.Checks)}
	for _, file := range v.Changes() {
		flow := Flow{file.Name, file.Version, v.IsEnabled(enabled, file.Name), unchecked[file.Name]}
		if file.Name == name {
			saved.Flow = flow
		} else {
			saved.Others = append(saved.Others, flow)
		}
	}
	return saved, nil
}

// from starts a change to the flow at a path, which must be at a version. With no version it must not exist.
func (s *Service) from(path, base string) (*workspace.View, workspace.File, error) {
	v := s.Workspace.View()
	file, err := v.Saved(path)
	if err == nil {
		err = file.Expect(base)
	}
	return v, file, err
}

func (s *Service) saveText(ctx context.Context, path, base, text string, how Saving, what workspace.Save) (*Saved, error) {
	v, file, err := s.from(path, base)
	if err == nil {
		_, err = v.Set(file.Name, text)
	}
	if err != nil {
		return nil, err
	}
	return s.save(ctx, v, file.Name, how, what)
}

// Change is a new text, or operations on the old one.
type Change struct {
	Text       string           `json:"text,omitempty" jsonschema:"the whole new source"`
	Operations []edit.Operation `json:"operations,omitempty" jsonschema:"or operations, as for edit"`
}

// SaveRequest changes a flow.
type SaveRequest struct {
	FlowPath
	Base string `json:"base" jsonschema:"the version that the change started from"`
	Change
	Saving
}

// Save changes a flow that exists.
func (s *Service) Save(ctx context.Context, request SaveRequest) (*Saved, error) {
	switch {
	case request.Base == "":
		return nil, badRequest("a save must name the version that it started from, as its base")
	case (request.Text == "") == (len(request.Operations) == 0):
		return nil, badRequest("give either text or operations")
	case request.Text != "":
		return s.saveText(ctx, request.Path, request.Base, request.Text, request.Saving, workspace.Save{Why: "saved"})
	}
	v, file, err := s.from(request.Path, request.Base)
	if err == nil {
		err = apply(ctx, v, file.Name, request.Operations, false)
	}
	if err != nil {
		return nil, err
	}
	return s.save(ctx, v, file.Name, request.Saving, workspace.Save{Why: "edited"})
}

// Beginning is the text that a flow or a draft starts with.
type Beginning struct {
	Text     string `json:"text,omitempty" jsonschema:"its source"`
	Template string `json:"template,omitempty" jsonschema:"or a template's name"`
}

func (b Beginning) text() (string, error) {
	if b.Template == "" {
		return b.Text, nil
	} else if b.Text != "" {
		return "", badRequest("give text or a template, not both")
	}
	template, err := templates.Find(b.Template)
	if err != nil {
		return "", badRequest("%v", err)
	}
	return template.Text, nil
}

// CreateRequest makes a flow.
type CreateRequest struct {
	FlowPath
	Beginning
	Saving
}

// CreateFlow saves a new flow.
func (s *Service) CreateFlow(ctx context.Context, request CreateRequest) (*Saved, error) {
	text, err := request.text()
	if err != nil {
		return nil, err
	} else if text == "" {
		return nil, badRequest("give text or a template")
	}
	return s.saveText(ctx, request.Path, "", text, request.Saving, workspace.Save{Why: "created"})
}

// DuplicateRequest copies a flow.
type DuplicateRequest struct {
	FlowPath
	To string `json:"to" jsonschema:"the copy's path"`
	Saving
}

// DuplicateFlow saves a copy of a flow.
func (s *Service) DuplicateFlow(ctx context.Context, request DuplicateRequest) (*Saved, error) {
	original, err := s.Workspace.View().File(request.Path)
	to, nameErr := s.Workspace.Name(request.To)
	if err = cmp.Or(err, nameErr); err != nil {
		return nil, err
	}
	text, err := s.Workspace.CopyText(original, to)
	if err != nil {
		return nil, err
	}
	return s.saveText(ctx, to, "", text, request.Saving, workspace.Save{Why: "copied from " + original.Name})
}

// RollbackRequest brings back a revision.
type RollbackRequest struct {
	FlowPath
	Base string `json:"base" jsonschema:"the current version; empty for a flow that was deleted"`
	To   string `json:"to" jsonschema:"the version to bring back"`
	Saving
}

// Rollback saves an old text as a new revision, so that it can itself be undone.
func (s *Service) Rollback(ctx context.Context, request RollbackRequest) (*Saved, error) {
	_, file, err := s.from(request.Path, request.Base)
	if request.Base == "" && file.Version != "" {
		return nil, badRequest("a rollback must name the version that it replaces, as its base; %s is at %s",
			file.Name, file.Version)
	} else if err == nil {
		file, err = s.Workspace.Revision(file, request.To)
	}
	if err != nil {
		return nil, err
	}
	return s.saveText(ctx, file.Name, request.Base, file.Text, request.Saving, workspace.Save{Why: "rolled back"})
}
