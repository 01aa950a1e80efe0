package lower

import (
	"strings"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
)

// checkSites numbers the places at which a violation can be reported, and lists them in the schema.
type checkSites struct {
	schema *machine.Schema
	ids    map[machine.CheckSite]int
	// written counts the violations that have been written. If it grows while some code is lowered, that code may fail.
	written int
}

func newCheckSites(schema *machine.Schema) *checkSites {
	return &checkSites{schema: schema, ids: map[machine.CheckSite]int{}}
}

// id is the index of a check site in the schema. Equal sites share one.
func (s *checkSites) id(site machine.CheckSite) int {
	id, known := s.ids[site]
	if !known {
		id = len(s.schema.CheckSites)
		s.ids[site] = id
		s.schema.CheckSites = append(s.schema.CheckSites, site)
	}
	return id
}

// trap says what a violation is blamed on, and where control goes after it.
type trap struct {
	// site has the Name, Property, Step and Cuts of the violations.
	site machine.CheckSite
	exit *ir.Label
	// silent leaves without a report. It is for code whose faults are reported elsewhere.
	silent bool
	// repeated says that this is the second call that tests `idempotent`. Any violation there is one of idempotence.
	repeated bool
	// unlabelled says that the code is never run with trace events, so that a message cannot be given its detail.
	unlabelled bool
}

// trapped runs body under a trap, and then onViolation, which may be nil, if body violated something.
// A trap without an exit is given one.
func (c *context) trapped(t trap, body func(c *context), onViolation func()) {
	if t.exit == nil {
		t.exit = &ir.Label{Name: "violated"}
	}
	c.b.Block("checked", func(end *ir.Label) {
		c.b.BlockAt(t.exit, func() {
			body(c.withTrap(t))
			c.b.Leave(end)
		})
		if onViolation != nil && !c.b.Unreachable() {
			onViolation()
		}
	})
}

// violate reports a violation and leaves through the trap. The detail, if not nil, fills in machine.Detail in message.
func (c *context) violate(kind, message string, detail *ir.Expr) {
	if c.b.Unreachable() {
		return
	}
	if c.trap.exit == nil {
		panic("lower: a violation outside any trap: " + message)
	}
	c.checkSites.written++
	if c.trap.unlabelled {
		message = strings.ReplaceAll(message, machine.Detail, "a number")
		detail = nil
	}
	if !c.trap.silent {
		site := c.trap.site
		site.Kind = kind
		site.Message = message
		site.HasDetail = detail != nil
		site.Pos = c.pos(c.node)
		if c.trap.repeated && kind != machine.KindIdempotent {
			site.Kind = machine.KindIdempotent
			site.Message = "in a second call, " + message
		}
		if detail != nil {
			c.b.EventValue(machine.EventDetail, 0, pack.Value{Type: pack.BitsType(64), Code: detail})
		}
		c.report(site)
	}
	c.b.Leave(c.trap.exit)
}

// violateUnless reports a violation where holds is false.
func (c *context) violateUnless(holds *ir.Expr, kind, message string) {
	c.b.IfThen(ir.Not(holds), func() { c.violate(kind, message, nil) })
}

// report records a violation at a check site, and goes on.
func (c *context) report(site machine.CheckSite) {
	c.b.Emit(&ir.Stmt{Kind: ir.Violate, ID: c.checkSites.id(site)})
}
