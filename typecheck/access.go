package typecheck

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// access is one use of a state field.
type access struct {
	field   *Field
	at      ast.Node
	change  change
	through *Func // the func that reads the field, if the use is a call of one
}

// change says what an access does to its field.
type change uint8

const (
	onlyReads  change = iota
	overwrites        // writes it without regard to the old value
	updates           // reads it and writes it
	appends           // updates it by adding an element, which is all that an `append` field allows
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

// access records a use of a field, and reports whether it is allowed here. If it is not, the error is reported.
func (u *unit) access(a access) bool {
	writes := a.change != onlyReads
	if a.change != overwrites {
		u.touched.add(a.field, read)
	}
	if writes {
		u.touched.add(a.field, written)
	}
	if is[*Scenario](u.self) && (u.place == inGiven || !writes) {
		return true // A scenario sees all the state, and its `given` may set any of it.
	}
	if u.place == inFlowBody && (writes || !a.field.Decl.Sealed) {
		// A sealed field never changes, so a flow can read it without taking a step.
		d := u.errorf(StateInFlow, a.at, "%s, but its body may touch state only through blocks", u.subject(a))
		d.Fix = u.throughBlock(a)
		return false
	}
	if !u.modifiersAllow(a) {
		return false
	}
	if u.place == inAtomicBody || u.place == inGuard {
		u.accesses = append(u.accesses, a)
	}
	return true
}

// modifiersAllow holds an access to its field's `world`, `sealed`, `owner` and `append`, and reports the first that it
// breaks.
func (u *unit) modifiersAllow(a access) bool {
	decl := a.field.Decl
	writes := a.change != onlyReads
	owner := u.ownerOf(a.field)
	// What a func reads is checked again at each call of it.
	seesWorld := u.standsForWorld() || u.place == inProperty || u.place == inFunc
	switch {
	case decl.World && !seesWorld:
		d := u.errorf(WorldField, a.at,
			"%s, a world field, which only extern blocks, actions and properties may touch", u.subject(a))
		note(d, decl.Name, "it is declared here")
	case writes && decl.Sealed:
		d := u.errorf(Sealed, a.at, "%s, which is sealed", u.subject(a))
		note(d, decl.Name, "it is declared here")
	case writes && isBehaviour(ast.Block, ast.Action)(owner) && owner != u.self:
		d := u.errorf(NotOwner, a.at, "%s, which %s owns", u.subject(a), decl.Owner.Name)
		note(d, decl.Name, "the owner is declared here")
	case writes && decl.Append && a.change != appends:
		d := u.errorf(AppendOnly, a.at, "%s, which may only be pushed or added to", u.subject(a))
		note(d, decl.Name, "it is declared here")
	default:
		return true
	}
	return false
}

// ownerOf returns what a field's `owner` names, or nil.
func (u *unit) ownerOf(field *Field) Object {
	if field.Decl.Owner == nil {
		return nil
	}
	return u.globals[field.Decl.Owner.Name]
}

// throughBlock returns the fix for a flow that touches a field itself. For a plain read, it writes the missing block.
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
		u.errorf(StateInFlow, at, "%s reads the state, but the body of %s may touch it only through blocks",
			quote(at), describe(u.self))
	}
}

// checkFrame holds a block or action to its frame: the fields that its `reads` and `writes` clauses list. A nil clause
// allows everything. A field that is written may also be read.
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
		listed.add(a.field, needs) // Each field is reported only once.
		keyword := string(clause.Keyword)
		d := u.errorf(code, a.at, "%s, which its `%s` does not list", u.subject(a), keyword)
		d.Fix = diag.Replace(clause.Span, keyword+" "+a.field.Name)
		if len(clause.Names) > 0 {
			d.Fix = insertAfter(clause, ", "+a.field.Name, "add "+a.field.Name+" to `"+keyword+"`")
		}
	}
}
