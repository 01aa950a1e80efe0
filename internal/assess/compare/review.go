package compare

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// Review is the report of `fgc diff`.
type Review struct {
	Schema  int        `json:"schema"`
	Verdict Verdict    `json:"verdict"`
	Models  []Reviewed `json:"models"`
}

// Reviewed is the result for one model.
type Reviewed struct {
	Path string `json:"path"`
	// OldPath is set if it differs from Path.
	OldPath string `json:"old_path,omitempty"`
	// Status is unchanged, changed, added, deleted or renamed.
	Status string `json:"status"`
	*Result
	Diagnostics diag.List `json:"diagnostics,omitempty"`
}

// Pair is the two versions of a model. One that does not exist has no Path.
type Pair struct {
	Old, New verify.Source
	Status   string
}

// The statuses of a model.
const (
	Unchanged = "unchanged"
	Changed   = "changed"
	Added     = "added"
	Deleted   = "deleted"
	Renamed   = "renamed"
)

// Pairs compares each pair. One that has errors is invalid, and does not stop the others.
func Pairs(ctx context.Context, pairs []Pair, options verify.Options) *Review {
	review := &Review{Schema: report.Version, Verdict: Clean, Models: []Reviewed{}}
	for _, pair := range pairs {
		m := Reviewed{Path: pair.New.Path, Status: pair.Status}
		if pair.Status == Deleted {
			m.Path = pair.Old.Path
		} else if pair.Old.Path != m.Path {
			m.OldPath = pair.Old.Path
		}
		var err error
		m.Result, err = pair.compare(ctx, options)
		if bad, ok := errors.AsType[*verify.BadModel](err); ok {
			m.Result = newResult(Invalid)
			m.Diagnostics = bad.Diagnostics
		} else if err != nil {
			m.Result = newResult(Invalid, err.Error())
		}
		review.Verdict = Worse(review.Verdict, m.Verdict)
		review.Models = append(review.Models, m)
	}
	return review
}

func (p Pair) compare(ctx context.Context, options verify.Options) (*Result, error) {
	switch p.Status {
	case Unchanged:
		return newResult(Clean), nil
	case Added:
		if m, problems := verify.Load(p.New); m == nil {
			return nil, &verify.BadModel{Diagnostics: problems}
		}
		return newResult(Clean), nil
	case Deleted:
		r := newResult(Weakened)
		r.Changes = append(r.Changes, &Change{
			Kind: Model, Subject: "the model", How: "removed", Effect: Weakens, Note: "none of its checks is run any more",
		})
		return r, nil
	}
	return Sources(ctx, p.Old, p.New, options)
}

func (m *Reviewed) isQuiet() bool { return m.Status == Unchanged }

func (m *Reviewed) heading() string {
	if m.OldPath != "" {
		return m.OldPath + " -> " + m.Path
	}
	if m.Status == Changed {
		return m.Path
	}
	return m.Path + " (" + m.Status + ")"
}

// size counts the models, and those of each verdict but clean.
func (r *Review) size() string {
	counts := map[Verdict]int{}
	for _, m := range r.Models {
		counts[m.Verdict]++
	}
	parts := []string{report.Count(len(r.Models), "model")}
	for _, verdict := range []Verdict{Weakened, Undecided, Invalid} {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprint(counts[verdict], " ", verdict))
		}
	}
	return strings.Join(parts, ", ")
}

// Text shows each model that has changed, and ends with the verdict.
func (r *Review) Text(s report.Style) string {
	var parts []string
	for _, m := range r.Models {
		if m.isQuiet() {
			continue
		}
		s.Dir = filepath.Dir(m.Path)
		heading := s.Paint(report.Bold, m.heading()) + ": " + string(m.Verdict) + "\n"
		parts = append(parts, heading+m.Diagnostics.Text(s.Colour)+m.Text(s))
	}
	colours := map[Verdict]report.Colour{Clean: report.Green, Undecided: report.Yellow, Weakened: report.Red, Invalid: report.Red}
	verdict := s.Paint(colours[r.Verdict], strings.ToUpper(string(r.Verdict)))
	return report.Paragraphs(append(parts, verdict+"  "+r.size()+"\n")...)
}
