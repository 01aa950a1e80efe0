package typecheck

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// Declarations come in any order, so checking is on demand: all names are declared first, and then each object is
// completed when it is first used, or else in source order. Meeting an object that is still being completed is a
// cycle. Each declaration is so checked once, and a caller finds its callee's effects ready. An expression with an
// error gets the invalid type, which every rule accepts, so that one mistake gives one diagnostic.

// Check resolves a model's files, the root first. The trees may hold Bad nodes. The diagnostics are sorted.
func Check(files []*ast.File, opts Options) (*Model, diag.List) {
	c := newChecker(files, opts)
	if opts.Scenario != "" {
		// A scenario's `with` is worked out from the constants as they are without it.
		c.opts = newChecker(files, opts).withScenario()
	}
	c.checkOptions()
	c.Scenario, _ = c.scenarios[opts.Scenario].(*Scenario)
	for _, object := range c.objects {
		c.complete(object)
	}
	c.bounds()
	c.fairMarks()
	c.noteSeenMarks()
	for _, intent := range c.Intents {
		c.intent(intent)
	}
	return c.Model, c.problems.Sorted()
}

type checker struct {
	*Model
	opts     Options
	problems diag.List

	// Each of these is a namespace of its own.
	globals, claims, scenarios, marks, connections, builtins namespace

	members    map[string][]*Member
	parts      map[*machine.Type]namespace // a record's fields, or an enum's members
	laws       map[string][]*Law           // by their block's name
	boundDecls []*ast.Bound
	fairDecls  []*ast.FairMark
	unparsed   map[string]bool // the words in text that had a syntax error

	objects       []Object // in source order
	facts         map[Object]*facts
	traits        map[*machine.Type]traits
	ranges        map[arith.Interval]*machine.Type
	needs         map[ast.Expr]need
	handlers      map[*ast.Try]handlers
	effectsMerged int
	pending       int // how many objects are being completed
}

// facts is what the checker knows of a declared object beyond what the Model shows.
type facts struct {
	order            int
	chain            int // the length of the longest chain of declarations that it depends on
	started, done    bool
	readsHistory     bool  // it asks `saw` or `idle`
	opensWithWait    bool  // its first call has a `when`
	exitsWithoutCall exits // of a proc
}

func newChecker(files []*ast.File, opts Options) *checker {
	size := 0
	for _, file := range files {
		size += file.Where().End
	}
	c := &checker{
		Model: &Model{
			Files: files, Types: make(map[ast.Expr]*machine.Type, size/8), IsType: map[ast.Expr]bool{},
			Values: make(map[ast.Expr]int64, size/40), Operands: map[*ast.Binary]*machine.Type{},
			Defs: make(map[*ast.Ident]Object, size/50), Uses: make(map[*ast.Ident]Object, size/12),
		},
		opts:    opts,
		globals: namespace{}, claims: namespace{}, scenarios: namespace{}, marks: namespace{}, connections: namespace{},
		builtins: newBuiltins(), members: map[string][]*Member{}, parts: map[*machine.Type]namespace{},
		laws: map[string][]*Law{}, unparsed: map[string]bool{}, facts: map[Object]*facts{},
		traits: map[*machine.Type]traits{}, ranges: map[arith.Interval]*machine.Type{}, needs: map[ast.Expr]need{},
		handlers: map[*ast.Try]handlers{},
	}
	c.declareAll()
	return c
}

// complete checks an object's declaration, once. It returns false while that is under way.
func (c *checker) complete(object Object) bool {
	known := c.facts[object]
	if known == nil || known.started {
		return known == nil || known.done
	}
	known.started = true
	c.pending++
	u := &unit{checker: c, self: object}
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
	}
	known.done = true
	c.pending--
	return true
}

// maxChain bounds how many declarations may each depend on the next, so that no phase's recursion can exhaust the stack.
const maxChain = 200

// completeFor completes an object that is used at a place. It reports a cycle there, or too long a chain.
func (u *unit) completeFor(object Object, use ast.Node) bool {
	known := u.facts[object]
	tooLong := u.pending > maxChain && !known.started
	if !tooLong && !u.complete(object) {
		message := "%s is defined in terms of itself"
		if is[*Func](object) || is[*Behaviour](object) {
			message = "%s calls itself, and recursion has no bound"
		}
		note(u.errorf(Cycle, use, message, describe(object)), object.Declared().Ident, "it is declared here")
		return false
	}
	if tooLong || known.chain == maxChain {
		u.errorf(TooLarge, use, "more than %d declarations each depend on the next here", maxChain)
		return false
	}
	if user := u.facts[u.self]; user != nil {
		user.chain = max(user.chain, known.chain+1)
	}
	return true
}

// maxProblems keeps a file of nonsense from costing more than a model does.
const maxProblems = 500

// errorf reports an error. The result is for adding notes or a fix at once.
func (c *checker) errorf(code diag.Code, at ast.Node, format string, args ...any) *diag.Diagnostic {
	switch {
	case len(c.problems) < maxProblems:
		c.problems = append(c.problems, diag.Errorf(code, at.Where(), format, args...))
		return &c.problems[len(c.problems)-1]
	case len(c.problems) == maxProblems:
		c.problems = append(c.problems, diag.Errorf(TooLarge, diag.Span{}, "only the first %d problems are shown", maxProblems))
	}
	return &diag.Diagnostic{}
}

func note(d *diag.Diagnostic, at ast.Node, message string) {
	d.Notes = append(d.Notes, diag.Note{Span: at.Where(), Message: message})
}

func advise(format string, args ...any) *diag.Fix {
	return &diag.Fix{Title: fmt.Sprintf(format, args...)}
}

// insertAfter is the fix that adds text after a node.
func insertAfter(node ast.Node, text, title string) *diag.Fix {
	span := node.Where()
	span.Start = span.End
	return &diag.Fix{Title: title, Edits: []diag.Edit{{Span: span, Text: text}}}
}

// quote is a node's text, for a message.
func quote(node ast.Node) string {
	const longest = 48
	text, _, cut := strings.Cut(node.Where().Source(), "\n")
	if cut || len(text) > longest {
		return fmt.Sprintf("`%.*s...`", longest, strings.TrimSpace(text))
	}
	return "`" + text + "`"
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
