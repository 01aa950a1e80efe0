package compile

import (
	"context"
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// NotExecutable is the code of a model that can be checked and cannot be executed.
const NotExecutable diag.Code = "not-executable"

// CheckOptions bounds and observes the search of Check. The zero value explores everything.
type CheckOptions = verify.Options

// NotPassed is the error of a model whose search failed or did not finish.
type NotPassed struct {
	Report *report.Report
	// Carried says that the search began at an instance's state, and not at the model's initial ones.
	Carried bool
}

func (e *NotPassed) Error() string {
	if e.Carried && len(e.Report.Findings) > 0 {
		return "from its state the model fails its check: " + e.Report.Findings[0].Title()
	}
	if e.Carried {
		return "the check from its state did not finish"
	}
	if len(e.Report.Findings) > 0 {
		return fmt.Sprintf("%s is not executed, as it fails its check: %s", e.Report.Model, e.Report.Findings[0].Title())
	}
	return e.Report.Model + " is not executed, as its check did not finish"
}

// MayBegin returns a *BadModel if the model's text rules out a new run or instance. byHand says that the instance is
// named by hand, so that the model's keys split nothing.
func (m *Model) MayBegin(byHand bool) error {
	problems := m.refusals
	if !byHand {
		problems = slices.Concat(problems, m.unsoundKeys)
	}
	if len(problems) == 0 {
		return nil
	}
	return &BadModel{Diagnostics: slices.Clone(problems).Sorted()}
}

// Check is the gate before execution: it explores the model, and then sees that every reply decides the state.
// Its verdict holds for the model's Hash. The error is a *NotPassed or a *BadModel, unless the search itself broke.
func (m *Model) Check(ctx context.Context, options CheckOptions) (report.Verdict, error) {
	if len(m.refusals) > 0 {
		return "", &BadModel{Diagnostics: m.refusals}
	}
	search, err := m.search()
	if err != nil {
		return "", err
	}
	r, err := search.Run(ctx, options)
	if err != nil {
		return "", err
	}
	if r.Verdict != report.Pass && r.Verdict != report.PassWithGaps {
		return "", &NotPassed{Report: r}
	}
	if err := m.checkDecided(ctx, search.Machine); err != nil {
		return "", err
	}
	return r.Verdict, nil
}

// search compiles the model for its check.
func (m *Model) search() (*verify.Model, error) {
	search, problems := verify.Load(verify.Source{Path: m.Source.Path, Read: m.Source.read, Options: m.Source.options()})
	if search == nil {
		return nil, &BadModel{Diagnostics: problems}
	}
	return search, nil
}

// checkDecided sees that every reply decides the state, in the machine of a search.
func (m *Model) checkDecided(ctx context.Context, search func() *machine.Machine) error {
	if !slices.ContainsFunc(m.Checked.Behaviours, m.mayBeUndecided) {
		return nil
	}
	undecided, err := durable.FindUndecided(ctx, search(), m.facts)
	if undecided == nil {
		return err
	}
	i := slices.IndexFunc(m.Checked.Behaviours, func(b *typecheck.Behaviour) bool { return b.Name == undecided.Name })
	problem := diag.Errorf(NotExecutable, m.Checked.Behaviours[i].Ident.Span, "%v", undecided)
	problem.Fix = &diag.Fix{
		Title: "give those outcomes different marks or outputs; or, if no reply can tell and no step is to wait for " +
			"the field or branch on it, declare it `world`",
	}
	return &BadModel{Diagnostics: diag.List{problem}}
}

// mayBeUndecided reports whether something that a reply cannot see could steer a write that execution tracks.
func (m *Model) mayBeUndecided(b *typecheck.Behaviour) bool {
	if !needsReply(b) || !changesTracked(b, m.facts.Seen) {
		return false
	}
	readsWorld := slices.ContainsFunc(b.Reads, func(field *typecheck.Field) bool { return !isTracked(field) })
	return readsWorld || len(choicesOf(b)) > 0
}

func needsReply(b *typecheck.Behaviour) bool { return b.Decl.Extern || b.Decl.Kind == ast.Action }

// choicesOf is the keyword of each `either` and `choose` in a behaviour's own body.
func choicesOf(b *typecheck.Behaviour) (choices []diag.Span) {
	ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
		if stmt, ok := n.(ast.Stmt); ok && isChoice(stmt) {
			keyword := n.Where()
			keyword.End = keyword.Start + len("either") // as long as "choose"
			choices = append(choices, keyword)
		}
		return true
	})
	return choices
}

// isChoice reports whether a statement can go more than one way from the same state.
func isChoice(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.Either, *ast.Choose:
		return true
	case *ast.BadStmt, *ast.Body, *ast.Let, *ast.Assign, *ast.ExprStmt, *ast.If, *ast.For, *ast.While, *ast.Break,
		*ast.Continue, *ast.Assert, *ast.Match, *ast.Mark, *ast.Return, *ast.Fail, *ast.Try, *ast.Defer, *ast.Given,
		*ast.Expect:
		// The state decides these, or the reply to a call does.
	}
	return false
}

// refusals lists what keeps a well-typed model from being executed, as far as its text shows.
func refusals(model *typecheck.Model) (problems diag.List) {
	for _, b := range model.Behaviours {
		for _, choice := range choicesOf(b) {
			if !needsReply(b) {
				problem := diag.Errorf(NotExecutable, choice,
					"nothing can make this choice of %s %s when it is executed", b.Decl.Kind, b.Name)
				problem.Fix = &diag.Fix{Title: "move it into an extern block or an action, whose reply decides it"}
				problems = append(problems, problem)
			}
		}
		each := b.Limit != nil && b.Limit.Each || b.Concurrency != nil && b.Concurrency.Each
		for _, param := range b.Params {
			if each && param.Type.Kind != machine.Data && durable.HoldsData(param.Type) {
				problem := diag.Errorf(NotExecutable, param.Ident.Span,
					"`each` cannot compare %s, which has data inside", param.Name)
				problem.Fix = &diag.Fix{Title: "pass the data as a parameter of its own, which `each` leaves out"}
				problems = append(problems, problem)
			}
		}
	}
	return problems
}
