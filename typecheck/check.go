package typecheck

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// Declarations come in any order, so checking is on demand: all names are declared first, and then each object is
// completed when it is first used, or else in source order. Meeting an object that is still being completed is a
// cycle. Each declaration is so checked once, and a caller finds its callee's effects ready. An expression with an
// error gets the invalid type, which every rule accepts, so that one mistake gives one diagnostic.

// Check resolves the files of a model, of which the root comes first. The trees may hold Bad nodes. It always returns a
// model, and the diagnostics are sorted.
func Check(files []*ast.File, opts Options) (*Model, diag.List) {
	c := newChecker(files, opts)
	if opts.Scenario != "" {
		// A scenario's `with` is worked out from the constants as they are without it.
		plain := newChecker(files, opts)
		c.opts = plain.withScenario()
	}
	c.checkOptions()
	c.Scenario, _ = c.scenarios[opts.Scenario].(*Scenario)
	for _, object := range c.objects {
		c.complete(object)
	}
	assert(c.pending == 0, "a declaration was left incomplete")
	c.bounds()
	c.fairMarks()
	c.recordSeenMarks()
	for _, intent := range c.Intents {
		c.intent(intent)
	}
	return c.Model, c.problems.Sorted()
}

// checker holds the state of checking a whole model. What belongs to one declaration is in a unit.
type checker struct {
	*Model
	opts     Options
	problems diag.List

	// Each of these is a namespace of its own, so a property and a block may share a name.
	globals     namespace // constants, types, fields, funcs and behaviours
	claims      namespace // properties and laws
	scenarios   namespace
	marks       namespace // marks and failures
	connections namespace
	builtins    namespace // a method's name has a dot in front

	members    map[string][]*Member        // the members of all enums, by name; several enums may share one
	parts      map[*machine.Type]namespace // a record's fields, or an enum's members
	laws       map[string][]*Law           // the laws of each block, by the block's name
	boundDecls []*ast.Bound
	fairDecls  []*ast.FairMark
	// unparsed holds the words of all text that had a syntax error. Any of them may have been declared there, so none is
	// reported as undefined.
	unparsed map[string]bool

	objects []Object          // all that must be completed, in source order
	facts   map[Object]*facts // an entry for each of objects
	pending int               // how many objects are being completed, each on behalf of the one before

	traits   map[*machine.Type]traits         // the cache of traitsOf
	ranges   map[arith.Interval]*machine.Type // the cache of rangeOf
	needs    map[ast.Expr]need                // the cache of leastNeed
	handlers map[*ast.Try]handlers            // what each `try` catches, for the walk over paths

	effectsMerged int // the work done on effects so far; see maxEffects
}

// facts is what the checker knows of a declared object beyond what the Model shows.
type facts struct {
	order            int   // its index in checker.objects
	chain            int   // the length of the longest chain of declarations that it depends on
	started, done    bool  // how far its completion has come
	readsHistory     bool  // it uses `saw` or `idle`, itself or through a func
	opensWithWait    bool  // it is a block with a `when`, or its first call leads to one
	exitsWithoutCall exits // the ways in which a proc can end without having called a block
}

// newChecker returns a checker in which every name is declared, and no declaration is checked yet.
func newChecker(files []*ast.File, opts Options) *checker {
	// The large tables are sized from the length of the source, so that they seldom have to grow.
	size := 0
	for _, file := range files {
		size += file.Where().End
	}
	c := &checker{
		Model: &Model{
			Files:    files,
			Types:    make(map[ast.Expr]*machine.Type, size/8),
			IsType:   map[ast.Expr]bool{},
			Values:   make(map[ast.Expr]int64, size/40),
			Operands: map[*ast.Binary]*machine.Type{},
			Defs:     make(map[*ast.Ident]Object, size/50),
			Uses:     make(map[*ast.Ident]Object, size/12),
		},
		opts:        opts,
		globals:     namespace{},
		claims:      namespace{},
		scenarios:   namespace{},
		marks:       namespace{},
		connections: namespace{},
		builtins:    newBuiltins(),
		members:     map[string][]*Member{},
		parts:       map[*machine.Type]namespace{},
		laws:        map[string][]*Law{},
		unparsed:    map[string]bool{},
		facts:       map[Object]*facts{},
		traits:      map[*machine.Type]traits{},
		ranges:      map[arith.Interval]*machine.Type{},
		needs:       map[ast.Expr]need{},
		handlers:    map[*ast.Try]handlers{},
	}
	c.declareAll()
	return c
}

// complete checks an object's declaration, unless that has been done. It returns false if the check is still under
// way, which means that the declaration depends on itself.
func (c *checker) complete(object Object) bool {
	known := c.facts[object]
	if known == nil {
		return true // It has no declaration of its own to check.
	}
	if known.started {
		return known.done
	}
	known.started = true
	c.pending++
	u := c.newUnit(object)
	switch object := object.(type) {
	case *Const:
		u.constDecl(object)
	case *TypeName:
		u.typeDecl(object)
	case *Field:
		u.fieldDecl(object)
	case *Func:
		u.funcDecl(object)
	case *Behaviour:
		u.behaviourDecl(object)
	case *Property:
		u.propertyDecl(object)
	case *Law:
		u.lawDecl(object)
	case *Scenario:
		u.scenarioDecl(object)
	case *Connection:
		u.connectionDecl(object)
	case *Mark:
		// A mark is only a name.
	default:
		panic(fmt.Sprintf("typecheck: no rule to check a %T", object))
	}
	assert(len(u.tries) == 0 && !u.inLoop, "a construct was entered and not left")
	known.done = true
	c.pending--
	return true
}

// maxChain bounds how many declarations may each depend on the next, so that no recursion, here or in a later phase,
// can exhaust the stack.
const maxChain = 200

// completeFor completes an object on behalf of a use of it, and reports whether the object is ready. A cycle, or too
// long a chain of declarations, is reported at the use.
func (u *unit) completeFor(object Object, use ast.Node) bool {
	known := u.facts[object]
	assert(known != nil, "only a top-level object can be completed for a use")
	// The depth of the stack finds a long chain that runs down the file, and facts.chain one that runs up it.
	tooDeep := u.pending > maxChain && !known.started
	if !tooDeep && !u.complete(object) {
		message := "%s is defined in terms of itself"
		if is[*Func](object) || is[*Behaviour](object) {
			message = "%s calls itself, and recursion has no bound"
		}
		d := u.errorf(Cycle, use, message, describe(object))
		note(d, object.Declared().Ident, "it is declared here")
		return false
	}
	if tooDeep || known.chain == maxChain {
		u.errorf(TooLarge, use, "more than %d declarations each depend on the next here", maxChain)
		return false
	}
	if user := u.facts[u.self]; user != nil {
		user.chain = max(user.chain, known.chain+1)
	}
	return true
}

// assert panics unless an invariant of the checker holds. No model, however wrong, may make it fail.
func assert(holds bool, otherwise string) {
	if !holds {
		panic("typecheck: " + otherwise)
	}
}
