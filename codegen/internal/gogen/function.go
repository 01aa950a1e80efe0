package gogen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// methods writes each Func as a method, which keeps the model's names out of the package's scope.
type methods struct {
	receiver string
	schema   *machine.Schema
	names    gofile.Scope
	// named has the method of each Func that has been called, and called lists those that are still to be written.
	named  map[*ir.Func]string
	called []*ir.Func
	// written has the finished declarations.
	written []jen.Code
	// routineID is the routine whose code is being written.
	routineID machine.RoutineID
}

// function is the Go function being written.
type function struct {
	*methods
	names gofile.Scope
	// places has the Go variable of each place, and order lists those variables as they are first mentioned.
	places map[place]*local
	order  []*local
	// arrays has the variables that must be Go arrays.
	arrays map[*ir.Var]bool
	// arguments has the value of each variable that exists only to be read by the Emit or Event that comes next.
	arguments map[*ir.Var]*ir.Expr
	labels    map[*ir.Label]string
	// batch is the batched emit being written, or nil.
	batch *batch

	// These say what the code uses of the worker, since Go rejects a variable that is declared and not used.
	usesState, usesCover bool
	shared               *ir.Var
}

// nameOf returns the name of the method for f, and sees to it that the method is written.
func (m *methods) nameOf(f *ir.Func) string {
	if m.named[f] == "" {
		m.named[f] = m.names.Fresh(ir.RoutineNames[m.routineID]+" "+f.Name, false)
		m.called = append(m.called, f)
	}
	return m.named[f]
}

func (m *methods) translate(f *ir.Func) (fn *function, body []jen.Code) {
	fn = &function{
		methods: m, names: gofile.NewScope("w", "state", "states", "at", "reg", "cover", "more"),
		places: map[place]*local{}, arrays: map[*ir.Var]bool{}, labels: map[*ir.Label]string{},
		arguments: map[*ir.Var]*ir.Expr{},
	}
	fn.findLocals(f.Body)
	return fn, slices.Concat(fn.declarations(), fn.body(f.Body))
}

func (m *methods) declare(name string, parameter jen.Code, fn *function, body ...jen.Code) {
	// Pointers to arrays need no bounds checks, and are not loaded again after each store.
	var views []jen.Code
	if fn.shared != nil {
		registers := view(fn.shared.Words, jen.Uint64(), worker("Reg"))
		views = append(views, jen.Id("reg").Op(":=").Add(registers))
	}
	if fn.usesCover {
		coverage := view(len(m.schema.CoveragePoints), jen.Uint8(), worker("Cover"))
		views = append(views, jen.Id("cover").Op(":=").Add(coverage))
	}
	method := jen.Func().Params(jen.Id("w").Id(m.receiver)).Id(name).Params(parameter)
	method.Block(slices.Concat(views, body)...)
	m.written = append(m.written, method)
}

func worker(member string) *jen.Statement { return jen.Id("w").Dot(member) }

// view converts a slice to a pointer to an array.
func view(length int, element, slice jen.Code) *jen.Statement {
	return jen.Parens(jen.Op("*").Index(jen.Lit(length)).Add(element)).Call(slice)
}

// routine writes the method that runs root on a batch of states, and returns its name.
func (m *methods) routine(id machine.RoutineID, root *ir.Func) string {
	m.routineID = id
	name := m.names.Fresh(ir.RoutineNames[id], false)
	words := m.schema.Words
	fn, body := m.translate(root)
	states := jen.Id("states")
	state := jen.Id("states").Index(jen.Id("at"))
	if words > 1 {
		states = jen.Len(jen.Id("states")).Op("/").Lit(words)
		state = view(words, jen.Uint64(), jen.Id("states").Index(jen.Id("at").Op("*").Lit(words), jen.Empty()))
	}
	head := []jen.Code{worker("At").Op("=").Id("at")}
	if fn.usesState {
		head = append(head, jen.Id("state").Op(":=").Add(state))
	}
	loop := jen.For(jen.Id("at").Op(":=").Range().Add(states)).Block(slices.Concat(head, body)...)
	m.declare(name, jen.Id("states").Index().Uint64(), fn, loop)
	m.callees()
	return name
}

// callees writes the Funcs that have been called but not written.
func (m *methods) callees() {
	for i := 0; i < len(m.called); i++ {
		state := jen.Id("state")
		if m.schema.Words > 1 {
			state.Op("*").Index(jen.Lit(m.schema.Words))
		}
		fn, body := m.translate(m.called[i])
		m.declare(m.named[m.called[i]], state.Uint64(), fn, body...)
	}
	m.called = nil
}
