// Package inventory lists the places in Go code that write a model's fields, and asks which block accounts for each.
package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/fgc/fgc/runtime/evidence"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// Blind is what no inventory sees.
const Blind = "writes through reflect, unsafe, cgo or a database, through a pointer to the struct that is handed to other code " +
	"(as to json.Unmarshal), and writes in tests, in files for other platforms or tags, or in packages that were not named"

// The kinds of gap.
const (
	GapAlias  = "unseen_write"
	GapUntied = "untied_field"
)

// Write is a place that writes a field.
type Write struct {
	Field    string `json:"field"`
	Function string `json:"function"`
	How      string `json:"how"`
	report.Place
	// By is the block or action that accounts for it, or "init". If there is none, Problem says why.
	By      string `json:"by,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Inventory is the report of `fgc inventory`.
type Inventory struct {
	Schema  int            `json:"schema"`
	Model   string         `json:"model"`
	Hash    string         `json:"hash"`
	Verdict report.Verdict `json:"verdict"`
	Writes  []Write        `json:"writes"`
	Gaps    []report.Gap   `json:"gaps"`
	Blind   string         `json:"cannot_see"`
}

// Take makes the inventory of the packages that match some patterns, as `go build` takes them.
func Take(ctx context.Context, model *verify.Model, patterns []string, tags string) (*Inventory, error) {
	config := &packages.Config{Context: ctx, Mode: packages.LoadSyntax, Fset: token.NewFileSet()}
	if tags != "" {
		config.BuildFlags = []string{"-tags=" + tags}
	}
	loaded, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, fmt.Errorf("loading Go packages: %w", err)
	}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, fmt.Errorf("package %s does not compile: %w", p.ID, p.Errors[0])
		}
	}
	s := &survey{ties: newTies(model.Checked, config.Fset), Inventory: &Inventory{
		Schema: report.Version, Model: model.Schema.Model, Hash: model.Schema.Hash,
		Writes: []Write{}, Gaps: []report.Gap{}, Blind: Blind,
	}}
	for _, p := range loaded {
		s.readTies(p)
	}
	if len(s.fields) == 0 && len(s.problems) == 0 {
		s.problems = append(s.problems, fmt.Errorf("nothing in %s is tied to %s; put `//fgc:field %[2]s.NAME` on a struct's field or a variable",
			strings.Join(patterns, " "), s.Model))
	}
	if err := errors.Join(s.problems...); err != nil {
		return nil, err
	}
	for _, p := range loaded {
		s.search(p)
	}
	s.listUntied()
	slices.SortStableFunc(s.Writes, func(a, b Write) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	s.Verdict = report.VerdictOf(s.unaccounted() > 0, false, len(s.Gaps) > 0)
	return s.Inventory, nil
}

func (t *ties) place(pos token.Pos) report.Place {
	at := t.fset.Position(pos)
	here, _ := os.Getwd() // without it the path stays absolute
	if relative, err := filepath.Rel(here, at.Filename); err == nil {
		at.Filename = relative
	}
	return report.Place{File: filepath.ToSlash(at.Filename), Line: at.Line, Column: at.Column}
}

func (v *Inventory) unaccounted() (n int) {
	for _, w := range v.Writes {
		if w.By == "" {
			n++
		}
	}
	return n
}

func (v *Inventory) summary() string {
	return fmt.Sprintf("%s, %d unaccounted for", report.Count(len(v.Writes), "write"), v.unaccounted())
}

// Evidence is the result as `fgc audit` takes it.
func (v *Inventory) Evidence() evidence.Evidence {
	e := evidence.Evidence{
		Kind: evidence.Inventory, Model: v.Model, Hash: v.Hash,
		Passed: v.Verdict != report.Fail, Summary: v.summary(),
	}
	// An audit puts places under the model's folder, and these are not relative to that.
	for _, gap := range v.Gaps {
		if gap.File != "" {
			gap.Message = gap.Message + ", at " + report.Style{}.Where(gap.Place)
			gap.Place = report.Place{}
		}
		e.Gaps = append(e.Gaps, gap)
	}
	return e
}

// Text lists every write.
func (v *Inventory) Text(s report.Style) string {
	s.Dir = ""
	var rows [][]report.Cell
	for _, w := range v.Writes {
		status := report.Cell{Colour: report.Green, Text: "ok"}
		account := w.By
		if w.By == "" {
			status = report.Cell{Colour: report.Red, Text: "FAIL"}
			account = w.Problem
		}
		rows = append(rows, []report.Cell{
			status, {Text: w.Field}, {Colour: report.Dim, Text: s.Where(w.Place)},
			{Text: w.Function + " " + w.How}, {Text: account},
		})
	}
	verdict := s.Paint(report.Green, "PASS")
	if v.Verdict == report.Fail {
		verdict = s.Paint(report.Red, "FAIL")
	} else if len(v.Gaps) > 0 {
		verdict = s.Paint(report.Yellow, "PASS WITH GAPS")
	}
	ending := "Not seen: " + v.Blind + ".\n" + verdict + "  " + v.Model + ": " + v.summary() + "\n"
	return report.Paragraphs(s.Table("", rows), report.GapsText(s, v.Gaps), ending)
}
