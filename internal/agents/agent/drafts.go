package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/fgc/fgc/internal/agents/workspace"
)

// Draft describes a draft.
type Draft struct {
	ID      string    `json:"draft"`
	Path    string    `json:"path"`
	Version string    `json:"version"`
	Base    string    `json:"base,omitempty"`
	Updated time.Time `json:"updated"`
	// Stale says that the flow is no longer at the base, so that promoting would conflict.
	Stale    bool   `json:"stale,omitempty"`
	Text     string `json:"text,omitempty"`
	NextLine int    `json:"next_line,omitempty"`
	// Check has its errors, once it has been written.
	*Check
}

func (s *Service) describe(d workspace.Draft) *Draft {
	file, err := s.Workspace.View().Saved(d.Name)
	stale := err != nil || file.Version != d.Base
	return &Draft{ID: d.ID, Path: d.Name, Version: d.Version(), Base: d.Base, Updated: d.Updated, Stale: stale}
}

func (s *Service) written(ctx context.Context, d workspace.Draft, err error) (*Draft, error) {
	if err != nil {
		return nil, err
	}
	draft := s.describe(d)
	// The draft is stored, whatever keeps it from being validated.
	draft.Check, _ = s.Validate(ctx, Target{Path: d.Name, Text: cmp.Or(string(d.Text), "\n")})
	return draft, nil
}

// CreateDraftRequest starts a draft.
type CreateDraftRequest struct {
	FlowPath
	Beginning
	Base string `json:"base,omitempty" jsonschema:"the flow's version; needed to give text for a flow that exists"`
}

// CreateDraft starts a draft: of a flow as it is, or from a text.
func (s *Service) CreateDraft(ctx context.Context, request CreateDraftRequest) (*Draft, error) {
	file, err := s.Workspace.View().Saved(request.Path)
	text, textErr := request.text()
	if err = cmp.Or(err, textErr); err != nil {
		return nil, err
	}
	switch {
	case request.Base != "":
		file.Text, err = cmp.Or(text, file.Text), file.Expect(request.Base)
	case text != "" && file.Version != "":
		// The text may have been made from any version, and must not pass for a change to this one.
		err = badRequest("%s exists, so name the version that the text started from, as the base", file.Name)
	case text != "":
		file.Text = text
	}
	if err != nil {
		return nil, err
	}
	d, err := s.Workspace.CreateDraft(file, file.Text)
	return s.written(ctx, d, err)
}

// GetDraftRequest asks for a draft's text.
type GetDraftRequest struct {
	ID string `json:"draft" jsonschema:"the draft's id, from create_draft or list_drafts"`
	Excerpt
}

// GetDraft reads a draft.
func (s *Service) GetDraft(_ context.Context, request GetDraftRequest) (*Draft, error) {
	d, err := s.Workspace.Draft(request.ID)
	if err != nil {
		return nil, err
	}
	source, err := s.excerpt(workspace.File{Name: d.Name, Text: string(d.Text)}, request.Excerpt)
	if err != nil {
		return nil, err
	}
	draft := s.describe(d)
	draft.Text = source.Text
	draft.NextLine = source.NextLine
	return draft, nil
}

// Drafts is a list of drafts, newest first.
type Drafts struct {
	Drafts  []*Draft `json:"drafts"`
	Omitted int      `json:"omitted,omitempty"`
	Warning string   `json:"warning,omitempty"`
}

// ListDrafts lists the drafts.
func (s *Service) ListDrafts(context.Context, struct{}) (*Drafts, error) {
	list := &Drafts{Drafts: []*Draft{}}
	drafts, damage := s.Workspace.Drafts()
	if damage != nil {
		list.Warning = s.clip(damage.Error(), 8)
	}
	drafts, list.Omitted = fitting(s, drafts)
	for _, d := range drafts {
		list.Drafts = append(list.Drafts, s.describe(d))
	}
	return list, nil
}

// DraftVersion names a draft as it was last seen.
type DraftVersion struct {
	ID      string `json:"draft" jsonschema:"the draft's id, from create_draft or list_drafts"`
	Version string `json:"version" jsonschema:"the draft's own version"`
}

func (s *Service) draftAt(at DraftVersion) (workspace.Draft, error) {
	if at.Version == "" {
		return workspace.Draft{}, badRequest("name the version of the draft")
	}
	return s.Workspace.DraftAt(at.ID, at.Version)
}

// UpdateDraftRequest changes a draft.
type UpdateDraftRequest struct {
	DraftVersion
	Change
	Base *string `json:"base,omitempty" jsonschema:"the flow's newer version, once the draft has its changes too"`
}

// UpdateDraft changes a draft's text, or its base.
func (s *Service) UpdateDraft(ctx context.Context, request UpdateDraftRequest) (*Draft, error) {
	d, err := s.draftAt(request.DraftVersion)
	if err != nil {
		return nil, err
	}
	text := cmp.Or(request.Text, string(d.Text))
	switch hasOperations := len(request.Operations) > 0; {
	case hasOperations && request.Text != "", !hasOperations && request.Text == "" && request.Base == nil:
		return nil, badRequest("give either text or operations")
	case hasOperations:
		v := s.Workspace.View()
		if _, err := v.Set(d.Name, text); err != nil {
			return nil, err
		} else if err := apply(ctx, v, d.Name, request.Operations, true); err != nil {
			return nil, err
		}
		text = v.Changes()[0].Text
	}
	d, err = s.Workspace.UpdateDraft(d.ID, request.Version, text, request.Base)
	return s.written(ctx, d, err)
}

// DeleteDraft deletes a draft.
func (s *Service) DeleteDraft(_ context.Context, request DraftVersion) (*Text, error) {
	if _, err := s.draftAt(request); err != nil {
		return nil, err
	}
	return &Text{"Deleted draft " + request.ID + ".\n"}, s.Workspace.DeleteDraft(request.ID, request.Version)
}

// PromoteRequest saves a draft.
type PromoteRequest struct {
	DraftVersion
	Saving
}

// PromoteDraft saves a draft as its flow, if that is still at the draft's base, and deletes the draft.
func (s *Service) PromoteDraft(ctx context.Context, request PromoteRequest) (*Saved, error) {
	d, err := s.draftAt(request.DraftVersion)
	if err != nil {
		return nil, err
	}
	promotion := workspace.Save{Why: "promoted from a draft", Draft: &d}
	saved, err := s.saveText(ctx, d.Name, d.Base, string(d.Text), request.Saving, promotion)
	if refusal, is := errors.AsType[*workspace.Error](err); is && refusal.Current != nil && refusal.Current.Name == d.Name {
		refusal.Code = workspace.VersionConflict
		refusal.Message = d.Name + " has changed since the draft began; bring its changes into the draft, and update the draft's base"
	}
	return saved, err
}
