package agent

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/load/flowmind"
)

// Flow is a saved flow.
type Flow struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	Enabled bool   `json:"enabled"`
	// Unchecked says that it was saved before its check had finished, and may fail.
	Unchecked bool `json:"unchecked,omitempty"`
}

// ListRequest picks flows.
type ListRequest struct {
	Containing string `json:"containing,omitempty" jsonschema:"only paths that contain this"`
}

// Flows is a list of flows.
type Flows struct {
	Flows   []Flow `json:"flows"`
	Omitted int    `json:"omitted,omitempty"`
}

// rowSize is about how many bytes of a reply one row of a list takes.
const rowSize = 120

// fitting cuts a list to the rows that there is room for.
func fitting[Row any](s *Service, rows []Row) (kept []Row, omitted int) {
	if most := s.options.Room / rowSize; most > 0 && len(rows) > most {
		return rows[:most], len(rows) - most
	}
	return rows, 0
}

// ListFlows lists the workspace's flows.
func (s *Service) ListFlows(_ context.Context, request ListRequest) (*Flows, error) {
	v, list := s.Workspace.View(), &Flows{Flows: []Flow{}}
	enabled, err := v.Enablement()
	if err != nil {
		return nil, err
	}
	unchecked, err := v.Unchecked()
	files := slices.DeleteFunc(v.Flows(), func(f workspace.File) bool { return !strings.Contains(f.Name, request.Containing) })
	files, list.Omitted = fitting(s, files)
	for _, file := range files {
		list.Flows = append(list.Flows, Flow{file.Name, file.Version, v.IsEnabled(enabled, file.Name), unchecked[file.Name]})
	}
	return list, err
}

// Source is a flow's or a draft's text, or a part of it.
type Source struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	Text    string `json:"text"`
	// Unchecked is as in a Flow.
	Unchecked bool `json:"unchecked,omitempty"`
	// NextLine is where the text goes on, if it did not all fit.
	NextLine int `json:"next_line,omitempty"`
}

// Excerpt picks a part of a text.
type Excerpt struct {
	Name     string `json:"name,omitempty" jsonschema:"only this declaration"`
	FromLine int    `json:"from_line,omitempty" jsonschema:"a reply's next_line"`
}

// page is a file from one line on, in whole lines while they fit.
func (s *Service) page(file workspace.File, line int) *Source {
	source := &Source{Path: file.Name, Version: file.Version, Text: file.Text}
	lines := diag.NewFile("", file.Text)
	if line > 1 {
		source.Text = file.Text[lines.LineStart(line):]
	}
	if room := s.options.Room; room > 0 && len(source.Text) > room {
		start := len(file.Text) - len(source.Text)
		if next := max(lines.LineOf(start+room), line+1); next <= lines.LineCount() {
			source.Text = file.Text[start:lines.LineStart(next)]
			source.NextLine = next
		}
		source.Text = s.clip(source.Text, 1)
	}
	return source
}

func (s *Service) excerpt(file workspace.File, wanted Excerpt) (*Source, error) {
	text := diag.NewFile(file.Name, file.Text)
	switch {
	case wanted.FromLine > text.LineCount():
		return nil, badRequest("%s has only %d lines", file.Name, text.LineCount())
	case wanted.Name == "":
		return s.page(file, max(wanted.FromLine, 1)), nil
	case flowmind.IsYAML(file.Name):
		return nil, badRequest("a YAML flow has no declarations to name")
	}
	tree, _ := grammar.Parse(text)
	part, err := edit.Find(tree, wanted.Name)
	if err != nil {
		return nil, workspace.Errorf(workspace.NotFound, "%v", err)
	}
	return &Source{Path: file.Name, Version: file.Version, Text: s.clip(edit.Documented(tree, part).Source()+"\n", 1)}, nil
}

// FlowPath names a saved flow.
type FlowPath struct {
	Path string `json:"path" jsonschema:"a flow's path from the workspace"`
}

// GetRequest asks for a flow's text.
type GetRequest struct {
	FlowPath
	Revision string `json:"revision,omitempty" jsonschema:"a version in its history; default the current"`
	Excerpt
}

// GetFlow reads a flow, as it is or as it was.
func (s *Service) GetFlow(_ context.Context, request GetRequest) (*Source, error) {
	v := s.Workspace.View()
	file, err := v.Saved(request.Path)
	if err == nil && request.Revision != "" {
		file, err = v.Revision(file, request.Revision)
	} else if err == nil {
		file, err = v.File(request.Path)
	}
	if err != nil {
		return nil, err
	}
	source, err := s.excerpt(file, request.Excerpt)
	if err != nil || request.Revision != "" {
		return source, err
	}
	unchecked, err := v.Unchecked()
	source.Unchecked = unchecked[file.Name]
	return source, err
}

// Revision is a row of a History.
type Revision struct {
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
	Why     string    `json:"why"`
	// Unchecked and Checks are as the save left them.
	Unchecked bool             `json:"unchecked,omitempty"`
	Checks    *compare.Summary `json:"checks,omitempty"`
}

// History is a flow's revisions, newest first. Version is the current one, and is empty for a flow that was deleted.
type History struct {
	Path      string     `json:"path"`
	Version   string     `json:"version"`
	Revisions []Revision `json:"revisions"`
}

// History lists a flow's last revisions.
func (s *Service) History(_ context.Context, request FlowPath) (*History, error) {
	file, err := s.Workspace.View().Saved(request.Path)
	if err != nil {
		return nil, err
	}
	revisions, err := s.Workspace.History(file)
	if err == nil && len(revisions) == 0 {
		err = workspace.Errorf(workspace.NotFound, "there is no file %s", file.Name)
	}
	history := &History{Path: file.Name, Version: file.Version}
	for _, r := range revisions {
		checks := s.fitted(r.Checks, 3*len(revisions))
		history.Revisions = append(history.Revisions, Revision{r.Version(), r.Time, s.clip(r.Why, 40), r.Unchecked, checks})
	}
	return history, err
}
