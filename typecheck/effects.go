package typecheck

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// access is one use of a state field.
type access struct {
	field   *Field
	at      ast.Node
	change  change
	through *Func // set if a func that is called there reads it
}

type change uint8

const (
	onlyReads change = iota
	overwrites
	updates
	appends
)

// subject opens a message about an access: "block Charge reads ledger".
func (u *unit) subject(a access) string {
	switch {
	case a.change != onlyReads:
		return describe(u.self) + " writes " + a.field.Name
	case a.through != nil:
		return describe(u.self) + " reads " + a.field.Name + " through " + describe(a.through)
	}
	return describe(u.self) + " reads " + a.field.Name
}

// access records a use of a field, and says whether it is allowed here.
func (u *unit) access(a access) bool {
	if a.change != overwrites {
		u.touched.add(a.field, read)
	}
	if a.change != onlyReads {
		u.touched.add(a.field, written)
	}
	decl, writes := a.field.Decl, a.change != onlyReads
	switch {
	case is[*Scenario](u.self) && (u.place == inGiven || !writes):
		return true
	case u.place == inFlowBody && (writes || !decl.Sealed):
		u.errorf(StateInFlow, a.at, "%s, but its body may touch state only through blocks", u.subject(a)).Fix = u.throughBlock(a)
	case decl.World && !u.atTheEdge() && u.place != inProperty && u.place != inFunc:
		note(u.errorf(WorldField, a.at, "%s, a world field, which only extern blocks, actions and properties may touch", u.subject(a)),
			decl.Name, "it is declared here")
	case writes && decl.Sealed:
		note(u.errorf(Sealed, a.at, "%s, which is sealed", u.subject(a)), decl.Name, "it is declared here")
	case writes && isBehaviour(ast.Block, ast.Action)(u.ownerOf(a.field)) && u.ownerOf(a.field) != u.self:
		note(u.errorf(NotOwner, a.at, "%s, which %s owns", u.subject(a), decl.Owner.Name), decl.Name, "the owner is declared here")
	case writes && decl.Append && a.change != appends:
		note(u.errorf(AppendOnly, a.at, "%s, which may only be pushed or added to", u.subject(a)), decl.Name, "it is declared here")
	default:
		if u.place == inAtomicBody || u.place == inGuard {
			u.accesses = append(u.accesses, a)
		}
		return true
	}
	return false
}

func (u *unit) ownerOf(field *Field) Object {
	if field.Decl.Owner == nil {
		return nil
	}
	return u.globals[field.Decl.Owner.Name]
}

// throughBlock is the fix for a flow that touches a field itself.
func (u *unit) throughBlock(a access) *diag.Fix {
	if a.change != onlyReads || a.through != nil || u.noCalls != "" || a.field.Decl.World || a.field.Decl.Type == nil {
		return advise("move this into a block, and call that")
	}
	name := "Read" + capitalised(a.field.Name)
	if u.lookup(name) != nil {
		return advise("call a block that returns it")
	}
	block := fmt.Sprintf("block %s() -> %s { return %s }", name, a.field.Decl.Type.Where().Source(), a.field.Name)
	fix := insertAfter(u.behaviour().Decl, "\n\n"+block, "declare `"+block+"` and call it")
	fix.Edits = append(fix.Edits, diag.Edit{Span: a.at.Where(), Text: name + "()"})
	return fix
}

// readHistory records a use of `saw` or `idle`, which read the state as a field does.
func (u *unit) readHistory(at ast.Expr) {
	u.facts[u.self].readsHistory = true
	if u.place == inFlowBody {
		u.errorf(StateInFlow, at, "%s reads the state, but the body of %s may touch it only through blocks", quote(at), describe(u.self))
	}
}

// checkFrame holds a block or action to its `reads` and `writes`. A nil clause allows everything.
func (u *unit) checkFrame(reads, writes *ast.Clause, listed effectSet) {
	for _, a := range u.accesses {
		clause := reads
		code := UndeclaredRead
		needs := read
		if a.change != onlyReads {
			clause = writes
			code = UndeclaredWrite
			needs = written
		} else if (listed[a.field]|u.touched[a.field])&written != 0 {
			continue
		}
		if clause == nil || listed[a.field]&needs != 0 {
			continue
		}
		listed.add(a.field, needs) // one error for each field
		d := u.errorf(code, a.at, "%s, which its `%s` does not list", u.subject(a), clause.Keyword)
		d.Fix = diag.Replace(clause.Span, string(clause.Keyword)+" "+a.field.Name)
		if len(clause.Names) > 0 {
			d.Fix = insertAfter(clause, ", "+a.field.Name, "add "+a.field.Name+" to `"+string(clause.Keyword)+"`")
		}
	}
}

// effectSet says how each field, behaviour and mark is touched.
type effectSet map[Object]effect

type effect uint8

const (
	read effect = 1 << iota
	written
	called
	made
	seen
	escapes
	inherited // its effects have been added
)

func (s *effectSet) add(object Object, how effect) {
	if *s == nil {
		*s = effectSet{}
	}
	(*s)[object] |= how
}

func addAll[T Object](s *effectSet, objects []T, how effect) {
	for _, object := range objects {
		s.add(object, how)
	}
}

// maxEffects bounds the work on effects, which a long chain of calls makes quadratic.
const maxEffects = 1_000_000

// spend charges for work on effects, and says whether any is left.
func (u *unit) spend(work int, at ast.Node) bool {
	if u.effectsMerged <= maxEffects {
		u.effectsMerged += work
		if u.effectsMerged > maxEffects {
			u.errorf(TooLarge, at, "the model's calls reach more than %d fields, blocks and marks in all", maxEffects)
		}
	}
	return u.effectsMerged <= maxEffects
}

// inherit adds a callee's effects to the caller's, but for its failures, which may be caught.
func (u *unit) inherit(callee Object, from *Effects, at ast.Node) {
	if u.touched[callee]&inherited != 0 ||
		!u.spend(len(from.Reads)+len(from.Writes)+len(from.Calls)+len(from.Makes)+len(from.Sees), at) {
		return
	}
	u.touched.add(callee, inherited)
	addAll(&u.touched, from.Reads, read)
	addAll(&u.touched, from.Writes, written)
	addAll(&u.touched, from.Calls, called)
	addAll(&u.touched, from.Makes, made)
	addAll(&u.touched, from.Sees, seen)
}

// effects lists what the declaration has touched, in source order.
func (u *unit) effects() (all Effects) {
	orders := make([]int, 0, len(u.touched))
	for object := range u.touched {
		orders = append(orders, u.facts[object].order)
	}
	slices.Sort(orders)
	for _, order := range orders {
		object := u.objects[order]
		how := u.touched[object]
		listIf(how&read, &all.Reads, object)
		listIf(how&written, &all.Writes, object)
		listIf(how&called, &all.Calls, object)
		listIf(how&made, &all.Makes, object)
		listIf(how&seen, &all.Sees, object)
		listIf(how&escapes, &all.Fails, object)
	}
	return all
}

func listIf[T Object](how effect, list *[]T, object Object) {
	if how != 0 {
		*list = append(*list, object.(T))
	}
}

func (c *checker) noteSeenMarks() {
	see := func(effects Effects) {
		for _, mark := range effects.Sees {
			mark.Seen = true
		}
	}
	for _, behaviour := range c.Behaviours {
		see(behaviour.Effects)
	}
	for _, property := range c.Properties {
		see(property.Effects)
	}
}

func (c *checker) fairMarks() {
	for _, decl := range c.fairDecls {
		for _, name := range decl.Names {
			if mark, ok := c.markNamed(name); ok {
				mark.Fair = true
			}
		}
	}
}
