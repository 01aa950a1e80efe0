package audit

// A variant is the model under other options, or with some edits, and is searched with all its checks. A larger bound
// often outgrows a counter or a list that was sized for the smaller one. That says nothing about the system, so the
// type is widened and the search is made again.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

const (
	// firstCap is the states that each variant gets before any gets more, so that a large one starves no other.
	firstCap = 20_000
	// mostWidenings ends the chase after a counter that grows without end.
	mostWidenings = 4
)

// Status is what the search of a variant showed.
type Status string

// The statuses.
const (
	Holds      Status = "holds"
	Fails      Status = "fails"
	Overflows  Status = "overflows"  // nothing fails but a type of the model that is too small, which hides what follows
	Invalid    Status = "invalid"    // the variant does not compile
	Unfinished Status = "unfinished" // the budget or a cap ended the search, or it never began
)

// Result is what is known about a variant.
type Result struct {
	Status Status `json:"status"`
	States int64  `json:"states"`
	// Widened has the edits that made room in the model's types. They are needed to reproduce the findings.
	Widened  []Widening       `json:"widened,omitempty"`
	Findings []report.Finding `json:"findings,omitempty"`
	// Problem says what overflows, or why the variant is invalid.
	Problem string `json:"problem,omitempty"`
}

// Widening is a type that was given more room.
type Widening struct {
	From string `json:"from"`
	To   string `json:"to"`
	report.Place
}

// variant says how to change the model, and where the result goes.
type variant struct {
	name    string
	options typecheck.Options
	edits   []diag.Edit
	result  *Result
}

// searchAll searches variants until the context's deadline. Those that prove large share the time that is left.
func searchAll(ctx context.Context, m *verify.Model, variants []variant, options verify.Options) error {
	options.Stats = false
	brief := options
	brief.Engine = verify.Interpreted
	brief.MaxStates = min(cmp.Or(options.MaxStates, firstCap), firstCap)
	large, err := searchEach(ctx, m, variants, brief)
	if err == nil {
		_, err = searchEach(ctx, m, large, options)
	}
	return err
}

// searchEach gives each variant an equal share of the time that is left when its turn comes.
func searchEach(
	ctx context.Context, m *verify.Model, variants []variant, options verify.Options,
) (unfinished []variant, err error) {
	deadline, _ := ctx.Deadline()
	for i, v := range variants {
		if options.Status != nil {
			options.Status("trying " + v.name)
		}
		share := time.Until(deadline) / time.Duration(len(variants)-i)
		turn, cancel := context.WithTimeout(ctx, share)
		result, err := v.search(turn, m, options)
		cancel()
		if err != nil {
			return nil, fmt.Errorf("exploring the model with %s: %w", v.name, err)
		}
		if result.Status == Unfinished {
			result.States = max(result.States, v.result.States)
			unfinished = append(unfinished, v)
		}
		*v.result = result
	}
	return unfinished, nil
}

// search explores one variant, and widens the types that it outgrows.
func (v variant) search(ctx context.Context, m *verify.Model, options verify.Options) (Result, error) {
	result := Result{Status: Unfinished}
	files := applied(m.Checked.Files, v.edits)
	for range mostWidenings + 1 {
		if files == nil {
			return Result{Status: Invalid, Problem: "the edited text does not parse"}, nil
		}
		if ctx.Err() != nil {
			return Result{Status: Unfinished, States: result.States}, nil //nolint:nilerr // a spent budget is a result
		}
		changed, problems := m.Variant(files, v.options)
		if changed == nil && result.Status == Overflows {
			break
		} else if changed == nil {
			first := slices.IndexFunc(problems, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
			return Result{Status: Invalid, Problem: problems[first].Message}, nil
		}
		r, err := changed.Search(ctx, options)
		if err != nil {
			return result, err
		}
		outgrown := result.judge(r)
		if result.Status != Overflows {
			return result, nil
		}
		edits := result.widen(changed, outgrown)
		if len(edits) == 0 {
			break
		}
		files = applied(files, edits)
	}
	result.Widened = nil
	return result, nil
}

// judge sets the status from a search, and returns the findings that are only overflows.
func (result *Result) judge(r *report.Report) (outgrown []report.Finding) {
	result.States = r.States
	result.Problem = ""
	for _, f := range r.Findings {
		if outgrownType(f) != "" {
			outgrown = append(outgrown, f)
		} else {
			result.Findings = append(result.Findings, f)
		}
	}
	switch {
	case len(result.Findings) > 0:
		result.Status = Fails
	case len(outgrown) > 0:
		result.Status = Overflows
		result.Problem = outgrown[0].Message
	case r.Stopped != "":
		result.Status = Unfinished
	default:
		result.Status = Holds
	}
	return outgrown
}

var (
	outsideRange = newPattern(`^(-?\d+) is outside (-?\d+\.\.(-?\d+))`)
	fullSequence = newPattern(`^the (.+?) is full`)
)

// outgrownType is the type whose top a fault passed, or empty. To go below a range is to take what is not there, which
// more room would not mend.
func outgrownType(f report.Finding) string {
	if f.Kind != machine.KindFault {
		return ""
	}
	if parts := fullSequence.compiled().FindStringSubmatch(f.Message); parts != nil {
		return parts[1]
	}
	if parts := outsideRange.compiled().FindStringSubmatch(f.Message); parts != nil {
		value, _ := strconv.ParseInt(parts[1], 10, 64)
		top, _ := strconv.ParseInt(parts[3], 10, 64)
		if value > top {
			return parts[2]
		}
	}
	return ""
}

// widen lists and records the edits that make room for one more in the types that some faults outgrew.
func (result *Result) widen(m *verify.Model, faults []report.Finding) (edits []diag.Edit) {
	for _, f := range faults {
		for _, written := range storageTypes(m.Checked, f.Name) {
			t := m.Checked.Types[written]
			top := topOf(written)
			if t == nil || isFromYAML(written) || t.String() != outgrownType(f) {
				continue
			}
			edit := diag.Edit{Span: top.Where(), Text: fmt.Sprint(m.Checked.Values[top] + 1)}
			if !slices.Contains(edits, edit) {
				edits = append(edits, edit)
				result.record(written.Where(), edit, placeOf(m, written))
			}
		}
	}
	return edits
}

// record notes an edit within a type. A type that is widened again keeps its one entry.
func (result *Result) record(whole diag.Span, edit diag.Edit, place report.Place) {
	from := whole.Source()
	to := from[:edit.Span.Start-whole.Start] + edit.Text + from[edit.Span.End-whole.Start:]
	again := slices.IndexFunc(result.Widened, func(w Widening) bool { return w.Place == place && w.To == from })
	if again >= 0 {
		result.Widened[again].To = to
	} else {
		result.Widened = append(result.Widened, Widening{from, to, place})
	}
}

// topOf is the upper bound of a range or the capacity of a list or bag, and nil for any other node.
func topOf(n ast.Node) ast.Expr {
	switch n := n.(type) {
	case *ast.Range:
		return n.Hi
	case *ast.CollectionType:
		return n.Cap
	}
	return nil
}

// storageTypes lists the ranges, lists and bags, as they are written, in which the named behaviour stores or passes
// values. The parameters of flows and actions are left out, since to widen those would add inputs.
func storageTypes(model *typecheck.Model, name string) (found []ast.Expr) {
	visit := func(root ast.Node) {
		inspectThrough(model, root, func(n ast.Node) {
			if topOf(n) != nil {
				found = append(found, n.(ast.Expr))
			}
		})
	}
	for _, b := range model.Behaviours {
		if b.Name != name {
			continue
		}
		for _, field := range b.Writes {
			if !field.Any {
				visit(field.Decl.Type)
			}
		}
		if b.Decl.Result != nil {
			visit(b.Decl.Result)
		}
		for _, callee := range b.Calls {
			for _, param := range callee.Decl.Params {
				visit(param)
			}
		}
	}
	return found
}

// inspectThrough visits each node under a root, and once each declaration of a type or constant that these lead to.
func inspectThrough(model *typecheck.Model, root ast.Node, visit func(ast.Node)) {
	followed := map[ast.Node]bool{}
	var inspect func(ast.Node) bool
	inspect = func(n ast.Node) bool {
		visit(n)
		name, _ := n.(*ast.Ident)
		var decl ast.Node
		switch object := model.Uses[name].(type) {
		case *typecheck.TypeName:
			decl = object.Decl
		case *typecheck.Const:
			decl = object.Decl
		}
		if decl != nil && !followed[decl] {
			followed[decl] = true
			ast.Inspect(decl, inspect)
		}
		return true
	}
	ast.Inspect(root, inspect)
}
