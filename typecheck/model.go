// Package typecheck resolves names, types, constants, effects and ownership. It leaves the tree alone and puts
// what it learns in a Model, which the lowering and the language server both read.
//
// Check, in check.go, drives the work: declare.go makes an object for each name, and each object is then checked in a
// unit of its own (unit.go). The rules for statements start in stmt.go, those for values in expr.go and those for types
// in types.go. scope.go looks names up, access.go says who may touch a field, effects.go sums up what each declaration
// touches, and paths.go finds the ways in which a body can end.
package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
)

// Options override what the source says.
type Options struct {
	// Defines replaces constants and the sizes of ids. A value is an integer, true, false or an enum's member.
	Defines              map[string]string
	Concurrency, Crashes *int
	Serial               bool
	// Scenario names a scenario whose `with` is applied on top of the rest.
	Scenario string
	// DataWidth is the width of the type `data`. It is 0 for a search, which keeps no data.
	DataWidth int
}

// Model is a checked program. Its lists are in source order. After an error it is partial, and only good for an editor.
type Model struct {
	Name        string
	Files       []*ast.File // the root file first
	Consts      []*Const
	TypeNames   []*TypeName
	Fields      []*Field
	Funcs       []*Func
	Behaviours  []*Behaviour
	Properties  []*Property
	Marks       []*Mark
	Scenarios   []*Scenario
	Connections []*Connection
	Intents     []*ast.Intent

	Concurrency, Crashes int
	CrashesStated        bool // declared, passed or set by the scenario
	Serial               bool
	// Scenario is the one that Options.Scenario names, or nil.
	Scenario *Scenario

	// Types has every expression's own type, before any conversion that its context makes, and the type that each
	// type expression names. An integer has a Range that holds all its values. `none`, `any` and collection
	// literals have the type of their context. A call that returns nothing has no entry.
	Types map[ast.Expr]*machine.Type
	// IsType marks the expressions that name a type. A Range with bounds that are not constant, or that is empty,
	// is not one; as a domain its entry in Types is the type of its members.
	IsType map[ast.Expr]bool
	// Values has the constant expressions of type integer, bool (0 or 1), enum or id (the index, from 0).
	// One that would fault, such as 1/0 in a body, has no entry.
	Values map[ast.Expr]int64
	// Operands has the type that both sides are converted to, for == and != and for the operators on sets.
	Operands map[*ast.Binary]*machine.Type
	// Defs and Uses say what each name declares or refers to. A mark's first `mark` or `fail` is its Def.
	Defs, Uses map[*ast.Ident]Object
}

// ObjectOf is what a name declares or refers to, or nil.
func (m *Model) ObjectOf(name *ast.Ident) Object {
	if object, ok := m.Defs[name]; ok {
		return object
	}
	return m.Uses[name]
}

// IDs lists the types that `id` declares.
func (m *Model) IDs() (ids []*TypeName) {
	for _, name := range m.TypeNames {
		if is[*ast.IDDecl](name.Decl) {
			ids = append(ids, name)
		}
	}
	return ids
}

// Object is anything that has a name.
type Object interface{ Declared() *Named }

// Named is what all objects share. Ident is nil for a builtin.
type Named struct {
	Name  string
	Ident *ast.Ident
	Doc   string
}

// Declared returns the object's name and where it is declared.
func (n *Named) Declared() *Named { return n }

// The objects.
type (
	// Builtin is one of: len unique min max old saw idle any result bool data, and the methods add remove clear
	// push pop.
	Builtin struct{ Named }

	// Const is a constant, after overrides.
	Const struct {
		Named
		Decl  *ast.ConstDecl
		Type  *machine.Type
		Value int64
	}

	// TypeName is declared by type, enum, id or record.
	TypeName struct {
		Named
		Decl ast.Decl
		Type *machine.Type
		// Resized says that an option gave an id another size than its declaration does.
		Resized bool
	}

	// Member is an enum's member.
	Member struct {
		Named
		Type  *machine.Type
		Index int
	}

	// RecordField is the field Record.Fields[Index].
	RecordField struct {
		Named
		Record *machine.Type
		Index  int
	}

	// Field is a state field. Its Decl.Init fills the values that lie InitDepth maps down.
	Field struct {
		Named
		Decl      *ast.Field
		Type      *machine.Type
		Any       bool
		InitDepth int
	}

	// Local is a parameter, or is declared by let, var, for, choose or a quantifier. Only a var is Mutable.
	Local struct {
		Named
		Type    *machine.Type
		Mutable bool
		Domain  ast.Expr // of a parameter `x in Domain`
	}

	// Func is a pure function.
	Func struct {
		Named
		Effects
		Decl   *ast.FuncDecl
		Params []*Local
		Result *machine.Type
	}

	// Behaviour is a block, flow, proc or action, with its clauses resolved.
	Behaviour struct {
		Named
		Effects
		Decl                       *ast.Behaviour
		Params                     []*Local
		Result                     *machine.Type // nil if it returns nothing
		When, Requires, Ensures    []ast.Expr
		Patient, Idempotent        bool
		Limit, Concurrency, Budget *Quota
		OnCrash                    string // drop, restart, resume, or empty for all three
		Key                        []*Local
		Laws                       []*Law
		Via                        *ast.Call
		Using                      []*Connection
	}

	// Property is an invariant or any other kind of property. Within is negative if there is no bound.
	Property struct {
		Named
		Effects
		Decl   *ast.Property
		Params []*Local
		Within int
	}

	// Law guards a block. Its condition sees the block's parameters and, after the block, `result` and `old`.
	Law struct {
		Named
		Effects
		Decl  *ast.Law
		Block *Behaviour
	}

	// Mark labels outcomes. Index is its place in Model.Marks. Seen says that `saw` asks for it outside scenarios.
	Mark struct {
		Named
		Index      int
		Fair, Seen bool
	}

	// Scenario is a scenario. Its body is checked only as far as its `with` allows, unless Options.Scenario names it.
	Scenario struct {
		Named
		Effects
		Decl *ast.Scenario
	}

	// Connection is a host, and the secret that may be sent to it.
	Connection struct {
		Named
		Decl     *ast.Connection
		Settings map[string]string
	}
)

// Quota is the number in a limit, concurrency or budget clause.
type Quota struct {
	N            int64
	Each, Aborts bool
}

// Effects is what a declaration touches, in its header or body or through anything that it calls.
type Effects struct {
	Reads, Writes []*Field
	Calls         []*Behaviour // blocks and procs; for a scenario, its inputs too
	Makes, Sees   []*Mark      // by `mark` or `fail`, and by `saw`
	Fails         []*Mark      // the failures that can escape it
}
