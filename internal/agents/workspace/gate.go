package workspace

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// Invalid is the verdict on a model that has errors.
const Invalid report.Verdict = "invalid"

// worstFirst orders the verdicts.
var worstFirst = []report.Verdict{Invalid, report.Fail, report.Incomplete, report.PassWithGaps, report.Pass}

// Judgement is what the gate found in the model that fared worst, of those that a change reaches.
type Judgement struct {
	Name        string
	Verdict     report.Verdict
	Diagnostics diag.List
	// Report and Suite are nil for a model with errors.
	Report *report.Report
	Suite  *report.Suite
	// Checks is what a save does to the checks, or nil if it does nothing.
	Checks *compare.Summary
	// models has those that were searched, by name. unfinished says of each flow whether its check was stopped.
	models     map[string]*verify.Model
	unfinished map[string]bool
	// reached has every model that the change reaches, and sources the files that those are made of.
	reached, sources []string
}

// Validate finds every error in a model, its scenarios and its bindings. The model is nil if it has any.
func (v *View) Validate(source verify.Source) (*verify.Model, diag.List) {
	return v.bound(compile.Validate(source))
}

// Source is how a flow is loaded.
func (v *View) Source(name string) verify.Source {
	return verify.Source{Path: v.Path(name), Read: v.Read, Parser: v.Parse}
}

// bound resolves a model's bindings. An extern block with no `via` is fine: most models are never executed.
func (w *Workspace) bound(m *verify.Model, problems diag.List) (*verify.Model, diag.List) {
	if m == nil {
		return nil, problems
	}
	handlers := bind.Registry{}
	for _, b := range m.Checked.Behaviours {
		if b.Decl.Extern && b.Via == nil {
			handlers.Handle(b.Name, nil)
		}
	}
	maps.Copy(handlers, w.Handlers)
	_, more := handlers.Resolve(m.Checked)
	problems = append(problems, more...).Sorted()
	if problems.HasErrors() {
		return nil, problems
	}
	return m, problems
}

// Gate judges the view's changes. It is the one check behind every way of saving: each changed file, and each that
// imports one, is parsed, typechecked, bound, explored and tested. When the context ends the verdict is incomplete.
func (v *View) Gate(ctx context.Context, options verify.Options) (*Judgement, error) {
	reached, imported := v.withImporters(v.Changes())
	var worst *Judgement
	var sources []string
	models := map[string]*verify.Model{}
	unfinished := map[string]bool{}
	for _, name := range reached {
		j, err := v.judge(ctx, name, options)
		if err != nil {
			return nil, err
		}
		if j.Verdict == Invalid && imported[name] && !v.stoodAlone(name) && !importsItself(j) {
			continue
		}
		sources = append(sources, j.sources...)
		maps.Copy(models, j.models)
		unfinished[name] = j.Verdict == report.Incomplete
		if worst == nil || slices.Index(worstFirst, j.Verdict) < slices.Index(worstFirst, worst.Verdict) {
			worst = j
		}
	}
	if worst == nil {
		return nil, Errorf(BadRequest, "there is no change to check")
	}
	for _, name := range reached {
		if models[name] == nil {
			// A part is only as checked as its importers.
			unfinished[name] = worst.Verdict == report.Incomplete
		}
	}
	worst.reached = reached
	worst.sources = sources
	worst.models = models
	worst.unfinished = unfinished
	return worst, nil
}

// stoodAlone tells a model from a part that has always needed the names of its importer, and is judged through that.
func (v *View) stoodAlone(name string) bool {
	_, problems := load.Model(v.Path(name), typecheck.Options{}, v.Workspace.View().Read)
	return !problems.HasErrors()
}

// importsItself keeps files that import each other from each being left to the other.
func importsItself(j *Judgement) bool {
	return slices.ContainsFunc(j.Diagnostics, func(d diag.Diagnostic) bool { return d.Code == load.ImportCycle })
}

func (v *View) judge(ctx context.Context, name string, options verify.Options) (j *Judgement, err error) {
	j = &Judgement{Name: name, Verdict: Invalid}
	var m *verify.Model
	m, j.Diagnostics = v.bound(verify.Load(v.Source(name)))
	if m == nil {
		return j, nil
	}
	j.Suite, err = m.Test(ctx, "", options)
	if bad, is := errors.AsType[*verify.BadModel](err); is {
		j.Diagnostics = append(j.Diagnostics, bad.Diagnostics...)
		return j, nil
	} else if err != nil {
		return nil, err
	}
	if j.Report, err = m.Run(ctx, options); err != nil {
		return nil, err
	}
	j.models = map[string]*verify.Model{name: m}
	for _, file := range m.Checked.Files {
		j.sources = append(j.sources, file.Source.Name)
	}
	either := func(verdict report.Verdict) bool { return j.Report.Verdict == verdict || j.Suite.Verdict == verdict }
	j.Verdict = report.VerdictOf(either(report.Fail), either(report.Incomplete), j.Report.Verdict == report.PassWithGaps)
	return j, nil
}
