// Package adoption keeps the record of where modelling was used in a project, and what it showed. Nobody can state a
// verdict: each comes from a search that Finish makes itself, and counts only while the model keeps its hash.
package adoption

import (
	"time"

	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/runtime/report"
)

// Status is how far a task got.
type Status string

// The statuses. Completed needs at least one model, and every model to pass. NeedsReview takes its place where the
// task has weakened the checks, or may have.
const (
	InProgress  Status = "in_progress"
	Completed   Status = "completed"
	NeedsReview Status = "needs_review"
	Failed      Status = "failed"
	Blocked     Status = "blocked"
	Skipped     Status = "skipped_with_reason"
)

// Version is the format of a line of the record.
const Version = 1

// Task is one line of the record. A later line with the same ID replaces an earlier one.
type Task struct {
	Version  int       `json:"version"`
	ID       string    `json:"id"`
	Title    string    `json:"task"`
	Reason   string    `json:"reason,omitempty"` // for modelling it
	Status   Status    `json:"status"`
	Why      string    `json:"why,omitempty"` // it was blocked or skipped
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished,omitzero"`
	// Models are relative to the project's folder, with forward slashes.
	Models       []string   `json:"models,omitempty"`
	Evidence     []Evidence `json:"evidence,omitempty"`
	Checks       []Checks   `json:"checks,omitempty"`
	SkippedSteps []string   `json:"skipped_steps,omitempty"`
	Next         []string   `json:"next_actions,omitempty"`
}

// Checks is what a task did to the checks of one model.
type Checks struct {
	Model string `json:"model"`
	compare.Summary
}

// Evidence is what one command found in one model.
type Evidence struct {
	Model    string         `json:"model"`
	Hash     string         `json:"hash"`
	Command  string         `json:"command"`
	Verdict  report.Verdict `json:"verdict"`
	Summary  string         `json:"summary"`
	Findings []string       `json:"findings,omitempty"`
	Gaps     []string       `json:"gaps,omitempty"`
	// Stale says that the model has changed or gone since. It is worked out on reading.
	Stale bool `json:"stale"`
}
