package difftest

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
)

func (f finding) kind() string {
	kind, _, _ := strings.Cut(string(f), ":")
	return kind
}

func nameOf(f *explore.Finding) finding {
	if f.Kind == machine.KindExpect {
		return unmet
	}
	return findingOf(f.Kind, f.Name)
}

// moot says that a property faults somewhere, so that the language does not say whether it also fails.
func (o *oracle) moot(f finding) bool {
	kind, name, _ := strings.Cut(string(f), ":")
	if f == unmet {
		name = o.scenario
	}
	_, faulty := o.findings[findingOf(machine.KindFault, name)]
	return faulty && slices.Contains([]string{machine.KindGoal, machine.KindEventually, machine.KindExpect}, kind)
}

// faults reports whether the model has a fault anywhere.
func (o *oracle) faults() bool {
	for f := range o.findings {
		if f.kind() == machine.KindFault {
			return true
		}
	}
	return false
}

func (o *oracle) agrees(m *machine.Machine, result *explore.Result, seen tally) error {
	if result.Err != nil || result.Stop != explore.Exhausted {
		return mismatchf("unfinished", "%v, %v", result.Stop, result.Err)
	}
	reported := map[finding]bool{}
	for i := range result.Findings {
		f := &result.Findings[i]
		name := nameOf(f)
		lengths, expected := o.findings[name]
		reported[name] = true
		if o.moot(name) {
			continue
		}
		if !expected {
			return mismatchf("extra "+f.Kind, "%s is not in %v", name, o.findings)
		}
		if lengths[0] != noTrace && (f.Trace == nil || len(f.Trace.Steps) < lengths[0] || len(f.Trace.Steps) > lengths[1]) {
			return mismatchf("length "+f.Kind, "%s needs %v steps:\n%s", name, lengths, summary(m, result))
		}
		if err := o.replay(m, f, seen); err != nil {
			return mismatchf("trace "+f.Kind, "%s: %v\n%s", name, err, summary(m, result))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.findings)) {
		if !reported[name] && !o.moot(name) {
			return mismatchf("missed "+name.kind(), "%s, at %v, is not in %v", name, o.findings[name], reported)
		}
	}
	if m.Symmetry == nil && result.IdleStates != o.idle {
		return mismatchf("idle states", "got %d, want %d", result.IdleStates, o.idle)
	}
	for i, point := range m.CoveragePoints {
		if point.Kind == "one_way_condition" && o.faults() {
			// The language does not say which other operands are evaluated before one faults.
			continue
		}
		reached := o.covers(point.Gap)
		if point.Kind != "" && point.Kind != "vacuous_premise" && result.Covered[i] != reached {
			return mismatchf("gap "+point.Kind, "%v is covered: %v", point.Gap, result.Covered[i])
		}
	}
	if result.Cut != o.cut {
		return mismatchf("cut", "got %v", result.Cut)
	}
	return nil
}

// covers reports whether the oracle has seen what a gap says never happens.
func (o *oracle) covers(gap machine.Gap) bool {
	name := gap.Name
	switch gap.Kind {
	case "unreached_branch":
		return o.enteredAt(gap)
	case "one_way_condition":
		name = fmt.Sprint(gap.Pos, strings.Contains(gap.Message, "is never true"))
	case "one_way_answer":
		name = fmt.Sprint(gap.Name, strings.Contains(gap.Message, "never answers true"))
	}
	return o.reached[gap.Kind+" "+name]
}

func (o *oracle) enteredAt(gap machine.Gap) bool {
	for n := range o.entered {
		// An either starts where its first branch does, and only the message tells which is meant.
		_, isEither := n.(*ast.Either)
		line, column := n.Where().File.Position(n.Where().Start)
		here := machine.Pos{File: filepath.ToSlash(n.Where().File.Name), Line: line, Column: column}
		if here == gap.Pos && (!isEither || strings.Contains(gap.Message, "every path leaves")) {
			return true
		}
	}
	return false
}
