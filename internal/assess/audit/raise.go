package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// Raised is one bound, raised by one, and what the search found there.
type Raised struct {
	// Bound is "concurrency", "crashes", "serial", the name of an id type or constant, or a clause such as "Pay limit".
	Bound string `json:"bound"`
	To    string `json:"to"`
	// Flag or Edit is what reproduces it.
	Flag string `json:"flag,omitempty"`
	Edit string `json:"edit,omitempty"`
	report.Place
	Result
	// AdmittedBy is the assumption or blindspot by which the intent owns up to the bound.
	AdmittedBy string `json:"admitted_by,omitempty"`
}

// change says what to do to the model or the command.
func (r *Raised) change() string {
	if r.Flag != "" {
		return "`" + r.Flag + "`"
	}
	return r.Edit
}

// raiser lists a model's bounds, each with the variant that raises it.
type raiser struct {
	model    *verify.Model
	raised   []*Raised
	variants []variant
}

func raise(m *verify.Model) ([]*Raised, []variant) {
	r := &raiser{model: m, raised: []*Raised{}}
	r.modelBounds()
	r.sizes()
	r.quotas()
	r.constants()
	return r.raised, r.variants
}

func (r *raiser) add(raised *Raised, topics []*topic, options typecheck.Options, edits ...diag.Edit) {
	subject, _, _ := strings.Cut(raised.Bound, " ")
	raised.AdmittedBy = admission(r.model.Checked, subject, topics...)
	r.raised = append(r.raised, raised)
	r.variants = append(r.variants, variant{raised.change(), options, edits, &raised.Result})
}

// modelBounds raises `concurrency` and `crashes`, and turns off `serial`. They bound nothing but runs.
func (r *raiser) modelBounds() {
	model := r.model.Checked
	flows := behavioursOf(model, ast.Flow)
	if len(flows) == 0 {
		return
	}
	if model.Serial {
		options := r.model.Source.Options
		options.Serial = false
		raised := &Raised{Bound: "serial", To: "off", Edit: "`--serial` left out"}
		var edits []diag.Edit
		for _, decl := range boundDecls(model, "serial") {
			edits = append(edits, diag.Edit{Span: decl.Span})
			raised.Edit = "`serial` removed"
			raised.Place = placeOf(r.model, decl)
		}
		r.add(raised, []*topic{overlap}, options, edits...)
	}
	given := r.model.Source.Options
	isUsed := slices.ContainsFunc(flows, func(flow *typecheck.Behaviour) bool { return flow.Concurrency == nil })
	if isUsed && !model.Serial && (given.Concurrency != nil || !r.isGivenByConstant("concurrency")) {
		options := given
		options.Concurrency = new(model.Concurrency + 1)
		r.byFlag("concurrency", *options.Concurrency, overlap, options)
	}
	if given.Crashes != nil || !r.isGivenByConstant("crashes") {
		options := given
		options.Crashes = new(model.Crashes + 1)
		r.byFlag("crashes", *options.Crashes, crash, options)
	}
}

// isGivenByConstant reports whether the declaration that sets one of the model's bounds rests on a constant.
func (r *raiser) isGivenByConstant(keyword string) bool {
	decls := boundDecls(r.model.Checked, keyword)
	return len(decls) > 0 && len(r.constantsIn(decls[0].Value)) > 0
}

func (r *raiser) byFlag(bound string, to int, about *topic, options typecheck.Options) {
	raised := &Raised{Bound: bound, To: fmt.Sprint(to), Flag: fmt.Sprintf("--%s %d", bound, to)}
	r.add(raised, []*topic{about}, options)
}

func (r *raiser) byDefine(named *typecheck.Named, to int64, topics ...*topic) {
	options := r.model.Source.Options
	options.Defines = map[string]string{}
	maps.Copy(options.Defines, r.model.Source.Defines)
	options.Defines[named.Name] = fmt.Sprint(to)
	flag := fmt.Sprintf("-D %s=%d", named.Name, to)
	raised := &Raised{Bound: named.Name, To: fmt.Sprint(to), Flag: flag, Place: placeOf(r.model, named.Ident)}
	r.add(raised, topics, options)
}

// sizes raises each id type. A size that is given by a constant is raised through that, along with all that the
// constant sizes. The same goes for the other bounds.
func (r *raiser) sizes() {
	for _, id := range r.model.Checked.IDs() {
		_, overridden := r.model.Source.Defines[id.Name]
		if overridden || len(r.constantsIn(id.Decl.(*ast.IDDecl).Count)) == 0 {
			r.byDefine(&id.Named, int64(id.Type.Count)+1)
		}
	}
}

// quotas raises each `limit` and `concurrency` clause.
func (r *raiser) quotas() {
	for _, b := range r.model.Checked.Behaviours {
		for _, clause := range b.Decl.Clauses {
			if topicsOf(clause) == nil || isFromYAML(b.Decl) || len(r.constantsIn(clause.Value)) > 0 {
				continue
			}
			to := fmt.Sprint(r.model.Checked.Values[clause.Value] + 1)
			text := string(clause.Keyword) + " " + to
			if clause.Each {
				text += " each"
			}
			raised := &Raised{
				Bound: b.Name + " " + string(clause.Keyword), To: to,
				Edit: "`" + text + "` on " + b.Name, Place: placeOf(r.model, clause),
			}
			edit := diag.Edit{Span: clause.Value.Where(), Text: to}
			r.add(raised, topicsOf(clause), r.model.Source.Options, edit)
		}
	}
}

// constants raises the integer constants that size something: an id type, a quota, or the top of a range, list or bag.
// One that is only compared or computed with is a part of the design.
func (r *raiser) constants() {
	sizing := map[*typecheck.Const][]*topic{}
	for _, file := range r.model.Checked.Files {
		ast.Inspect(file, func(n ast.Node) bool {
			if size := sizeIn(n); size != nil {
				for _, constant := range r.constantsIn(size) {
					sizing[constant] = append(sizing[constant], topicsOf(n)...)
				}
			}
			_, isScenario := n.(*ast.Scenario)
			return !isScenario
		})
	}
	for _, constant := range r.model.Checked.Consts {
		if topics, sizes := sizing[constant]; sizes && !isFromYAML(constant.Decl) {
			r.byDefine(&constant.Named, constant.Value+1, topics...)
		}
	}
}

// topicsOf is the trouble that a node limits, if it is a bound or a quota.
func topicsOf(n ast.Node) []*topic {
	var keyword string
	switch n := n.(type) {
	case *ast.Bound:
		keyword = n.Keyword
	case *ast.Clause:
		keyword = string(n.Keyword)
	}
	return map[string][]*topic{"concurrency": {overlap}, "crashes": {crash}, "limit": {repetition}}[keyword]
}

// sizeIn is the expression by which a node sizes something, or nil.
func sizeIn(n ast.Node) ast.Expr {
	switch n := n.(type) {
	case *ast.IDDecl:
		return n.Count
	case *ast.Bound:
		return n.Value
	case *ast.Clause:
		if n.Keyword == ast.ClauseLimit || n.Keyword == ast.ClauseConcurrency {
			return n.Value
		}
	}
	return topOf(n)
}

// constantsIn lists the integer constants that an expression rests on. One that is computed from others follows those.
func (r *raiser) constantsIn(e ast.Expr) (constants []*typecheck.Const) {
	ast.Inspect(e, func(n ast.Node) bool {
		name, _ := n.(*ast.Ident)
		constant, ok := r.model.Checked.Uses[name].(*typecheck.Const)
		if !ok || constant.Type.Kind != machine.Range {
			return true
		}
		if r.isComputed(constant) {
			constants = append(constants, r.inputsOf(constant)...)
		} else {
			constants = append(constants, constant)
		}
		return true
	})
	return constants
}

// isComputed reports whether a constant takes its value from other integer constants.
func (r *raiser) isComputed(constant *typecheck.Const) (computed bool) {
	if _, overridden := r.model.Source.Defines[constant.Name]; overridden {
		return false
	}
	ast.Inspect(constant.Decl.Value, func(n ast.Node) bool {
		name, _ := n.(*ast.Ident)
		if other, ok := r.model.Checked.Uses[name].(*typecheck.Const); ok && other.Type.Kind == machine.Range {
			computed = true
		}
		return !computed
	})
	return computed
}

// inputsOf lists the integer constants from which one is computed, however indirectly.
func (r *raiser) inputsOf(constant *typecheck.Const) (inputs []*typecheck.Const) {
	inspectThrough(r.model.Checked, constant.Decl.Value, func(n ast.Node) {
		name, _ := n.(*ast.Ident)
		input, ok := r.model.Checked.Uses[name].(*typecheck.Const)
		if ok && input.Type.Kind == machine.Range && !r.isComputed(input) {
			inputs = append(inputs, input)
		}
	})
	return inputs
}

func behavioursOf(model *typecheck.Model, kind ast.BehaviourKind) []*typecheck.Behaviour {
	isOther := func(b *typecheck.Behaviour) bool { return b.Decl.Kind != kind }
	return slices.DeleteFunc(slices.Clone(model.Behaviours), isOther)
}

func boundDecls(model *typecheck.Model, keyword string) (decls []*ast.Bound) {
	for _, file := range model.Files {
		for _, decl := range file.Decls {
			if bound, ok := decl.(*ast.Bound); ok && bound.Keyword == keyword {
				decls = append(decls, bound)
			}
		}
	}
	return decls
}

// raisedGaps has a gap for each bound on which the pass rests, unless the intent admits it.
func raisedGaps(bounds []*Raised) (gaps []report.Gap) {
	for _, r := range bounds {
		if r.Status == Fails && r.AdmittedBy == "" {
			message := fmt.Sprintf("the pass rests on a bound: with %s, %s; mend the design, or `assume` the bound",
				r.change(), failing(r.Findings))
			gaps = append(gaps, report.Gap{Kind: GapFailsPastBound, Name: r.Bound, Message: message, Place: r.Place})
		}
	}
	return gaps
}

// failing names some findings in a clause: "invariant A and stuck F fail".
func failing(findings []report.Finding) string {
	var names []string
	for _, f := range findings {
		names = append(names, f.Kind+" "+f.Name)
	}
	if len(names) == 1 {
		return names[0] + " fails"
	}
	return strings.Join(names, " and ") + " fail"
}
