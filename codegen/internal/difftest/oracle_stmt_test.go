package difftest

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// choices counts through every sequence of decisions, by running the same code again and again.
type choices struct {
	taken, options []int
	depth          int
}

func (c *choices) among(options int) int {
	if c.depth == len(c.taken) {
		c.taken, c.options = append(c.taken, 0), append(c.options, options)
	}
	c.depth++
	return c.taken[c.depth-1]
}

func everyWay(work func(*choices)) {
	for c := (&choices{}); ; c.depth = 0 {
		work(c)
		last := len(c.taken) - 1
		for last >= 0 && c.taken[last] == c.options[last]-1 {
			last--
		}
		if last < 0 {
			return
		}
		c.taken, c.options = c.taken[:last+1], c.options[:last+1]
		c.taken[last]++
	}
}

// jump is how a statement ends. A failure is a panic, as it can come from inside an expression.
type jump int

const (
	goOn jump = iota
	breaks
	continues
	returns
)

type failure string

// frame is one activation of a block, action, flow or proc.
type frame struct {
	resultType *machine.Type
	returned   value
	deferred   []deferredCall
}

func (x *interpreter) body(f *frame, body *ast.Body) jump {
	defer x.unwinder()()
	x.enter(body)
	for _, s := range body.Stmts {
		x.enter(s)
		held := len(x.held)
		if j := x.exec(f, s); j != goOn {
			return j
		}
		x.held = x.held[:held]
	}
	return goOn
}

func (x *interpreter) exec(f *frame, s ast.Stmt) jump {
	switch s := s.(type) {
	case *ast.Body:
		return x.body(f, s)
	case *ast.Let:
		t := x.Defs[s.Name].(*typecheck.Local).Type
		if s.Value == nil {
			x.bind(s.Name, zero(t))
		} else {
			x.bind(s.Name, x.as(s.Value, t))
		}
	case *ast.Assign:
		x.assign(s)
	case *ast.ExprStmt:
		x.eval(s.X)
	case *ast.If:
		if x.test(s.Cond) {
			return x.body(f, s.Then)
		} else if s.Else != nil {
			return x.exec(f, s.Else)
		}
	case *ast.For:
		members := x.domain(s.Domain)
		return x.loop(f, s.Body, func(turn int) bool {
			if turn < len(members) {
				x.held = append(x.held, value{items: members[turn:]})
				x.bind(s.Var, members[turn])
			}
			return turn < len(members)
		})
	case *ast.While:
		return x.loop(f, s.Body, func(int) bool { return x.test(s.Cond) })
	case *ast.Break:
		return breaks
	case *ast.Continue:
		return continues
	case *ast.Assert:
		if !x.holds(s.Cond) {
			panic(violated(machine.KindAssert))
		}
	case *ast.Match:
		arm := x.arm(s)
		x.enter(arm)
		return x.body(f, arm.Body)
	case *ast.Either:
		i := x.choose(len(s.Branches), func(i int) bool { return s.Branches[i].When == nil || x.holds(s.Branches[i].When) })
		x.enter(s.Branches[i])
		return x.body(f, s.Branches[i].Body)
	case *ast.Choose:
		members := x.domain(s.Domain)
		x.bind(s.Var, members[x.choose(len(members), func(i int) bool {
			x.bind(s.Var, members[i])
			return s.Filter == nil || x.holds(s.Filter)
		})])
	case *ast.Mark:
		x.mark(s.Name.Name)
	case *ast.Fail:
		x.mark(s.Name.Name)
		panic(failure(s.Name.Name))
	case *ast.Return:
		if s.Value != nil {
			f.returned = x.as(s.Value, f.resultType)
		}
		return returns
	case *ast.Try:
		return x.try(f, s)
	case *ast.Defer:
		callee := x.Uses[s.Call.Fun.(*ast.Ident)].(*typecheck.Behaviour)
		f.deferred = append(f.deferred, deferredCall{s.Call, callee, x.arguments(s.Call, callee.Params)})
	case *ast.BadStmt, *ast.Given, *ast.Expect:
		panic(fmt.Sprintf("the oracle cannot execute %T", s))
	}
	return goOn
}

func (x *interpreter) mark(name string) {
	if x.process == nil || x.process.live() {
		x.marks = append(x.marks, name)
		x.reach("unreached_mark", name)
	}
}

func (x *interpreter) enter(n ast.Node) {
	if !x.repeating {
		x.entered[n] = true
	}
}

func (x *interpreter) reach(gap, name string) {
	if !x.repeating {
		x.reached[gap+" "+name] = true
	}
}

// test evaluates the condition of an `if` or `while`, and records the way that it goes.
func (x *interpreter) test(cond ast.Expr) bool {
	holds := x.holds(cond)
	x.reach("one_way_condition", fmt.Sprint(x.PosOf(cond), holds))
	return holds
}

func (x *interpreter) loop(f *frame, body *ast.Body, next func(turn int) bool) jump {
	unwind := x.unwinder()
	defer unwind()
	for turn := 0; next(turn); turn++ {
		x.burn(1)
		if j := x.body(f, body); j == returns {
			return returns
		} else if j == breaks {
			break
		}
		unwind()
	}
	return goOn
}

func (x *interpreter) arm(s *ast.Match) *ast.Arm {
	subject := x.eval(s.Subject)
	return s.Arms[slices.IndexFunc(s.Arms, func(arm *ast.Arm) bool {
		return len(arm.Values) == 0 || slices.ContainsFunc(arm.Values, func(e ast.Expr) bool {
			if r, ok := e.(*ast.Range); ok {
				return !subject.none && x.inRange(subject.n, r)
			}
			return x.eval(e).equal(subject)
		})
	})]
}

// choose picks a candidate that is not plainly ruled out. One whose test faults is an outcome: the fault.
func (x *interpreter) choose(count int, test func(int) bool) int {
	if x.process != nil && !x.process.live() {
		return int(x.process.recall().value.n)
	}
	allowed := func(i int) bool {
		defer x.unwinder()()
		return test(i)
	}
	var candidates []int
	for i := range count {
		possible := true
		catching[violated](func() { possible = allowed(i) })
		if possible {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		panic(violated(machine.KindDeadBranch))
	}
	chosen := candidates[x.choices.among(len(candidates))]
	allowed(chosen)
	if x.process != nil {
		x.process.remember(event{value: integer(int64(chosen))})
	}
	return chosen
}

func (x *interpreter) try(f *frame, s *ast.Try) (j jump) {
	mark, failed := catching[failure](func() { j = x.body(f, s.Body) })
	if !failed {
		return j
	}
	for _, c := range s.Catches {
		if len(c.Names) == 0 || slices.ContainsFunc(c.Names, func(name *ast.Ident) bool { return name.Name == string(mark) }) {
			x.enter(c)
			return x.body(f, c.Body)
		}
	}
	panic(mark)
}
