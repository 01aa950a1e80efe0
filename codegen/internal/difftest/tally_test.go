package difftest

import (
	"slices"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// tally counts what the models exercised, so that the test notices if they stop doing so.
type tally map[string]int

// floors has the least count of each thing for a thousand seeds. Each is under half of the usual count.
var floors = map[string]int{
	// Models.
	"compared": 600, "over 20 states": 200, "uncut": 450, "pass": 200, "crash": 40, "cycle": 25,
	"scenario": 130, "scenario with inputs": 80, "imports": 100,
	// Findings.
	"invariant": 30, "settled": 70, "stable": 25, "reachable": 40, "goal": 50, "eventually": 50, "expect": 70,
	"requires": 2, "ensures": 2, "idempotent": 3, "assert": 10, "fault": 50, "dead_branch": 6, "unhandled": 12,
	"budget": 4, "stuck": 20,
	// Searches.
	"several threads": 600, "growth": 700, "bitmap": 700,
	"eviction": 500, "eviction on several threads": 250, "recovery": 300,
	// Symmetry.
	"reduced": 80, "reduced with ties": 30, "reduced with several id types": 10, "reduced with the graph": 12,
	"reduced with ids in runs": 20, "reduced with ids in collections": 45, "reduced with a loop over ids": 12,
	"reduced with a quantifier that may fault": 4, "loop whose order matters": 25, "redone without symmetry": 3,
}

func (seen tally) checkFloors(t *testing.T, seeds int) {
	for name, floor := range floors {
		least := max(1, floor*seeds/1000)
		if seen[name] < least {
			t.Errorf("%q was exercised %d times in %d seeds; want at least %d", name, seen[name], seeds, least)
		}
	}
}

func (seen tally) countIf(name string, happened bool) {
	if happened {
		seen[name]++
	}
}

func (seen tally) countModel(o *oracle) {
	seen["compared"]++
	seen["states"] += len(o.nodes)
	seen.countIf("pass", len(o.findings) == 0)
	seen.countIf("uncut", !o.cut)
	seen.countIf("over 20 states", len(o.nodes) > 20)
	seen.countIf("scenario", o.scenario != "")
	seen.countIf("scenario with inputs", len(o.inputs) > 0 && len(o.nodes) > 1)
	seen.countIf("crash", slices.ContainsFunc(o.nodes, func(n *node) bool { return n.crashes > 0 }))
	for f := range o.findings {
		seen[f.kind()]++
	}
}

func (seen tally) countSearch(work explore.Work) {
	seen.countIf("several threads", work.Threads > 1)
	seen.countIf("growth", work.Growths > 0)
	seen.countIf("bitmap", work.Bitmap)
	seen.countIf("eviction", work.Evicted > 0)
	seen.countIf("eviction on several threads", work.Evicted > 0 && work.Threads > 1)
	seen.countIf("recovery", work.Recoveries > 0)
}

// countSymmetry counts a search with symmetry, if that saved it any states.
func (seen tally) countSymmetry(s *subject, schema *machine.Schema, reduced *explore.Result) {
	if reduced.States == s.result.States {
		return
	}
	seen["reduced"]++
	seen.countIf("reduced with ties", !schema.Symmetry.Separable)
	seen.countIf("reduced with several id types", len(schema.Symmetry.Sizes) > 1)
	seen.countIf("reduced with the graph", schema.Graph)
	seen.countIf("reduced with a quantifier that may fault", schema.Symmetry.Fragile)
	seen.countIf("reduced with ids in collections", slices.ContainsFunc(schema.Fields, collectsIdentities))
	for _, transition := range schema.Transitions {
		if transition.Runs >= 0 && collectsIdentities(schema.Counters[transition.Runs]) {
			seen["reduced with ids in runs"]++
			break
		}
	}
	for n := range s.entered {
		if loop, ok := n.(*ast.For); ok && s.Defs[loop.Var].(*typecheck.Local).Type.Kind == machine.ID {
			seen["reduced with a loop over ids"]++
			break
		}
	}
}

func collectsIdentities(field machine.Field) bool {
	return isCollection(field.Type) && field.Type.Mentions(func(t *machine.Type) bool { return t.Kind == machine.ID })
}
