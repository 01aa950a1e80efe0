package report

import (
	"cmp"
	"slices"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
)

// Options says what a report holds beyond the usual.
type Options struct {
	States bool // the whole state after each step
}

var stopNames = [...]string{
	explore.FirstFinding: StoppedAtFirst,
	explore.StateCap:     StoppedByStates,
	explore.TimeCap:      StoppedByTime,
	explore.MemoryCap:    StoppedByMemory,
	explore.Cancelled:    StoppedInterrupt,
}

// New describes the result of searching a machine.
func New(m *machine.Machine, result *explore.Result, options Options) *Report {
	r := &Report{
		Schema: Version, Model: m.Model, Hash: m.Hash,
		States: result.States, IdleStates: result.IdleStates, Transitions: result.Transitions, Depth: result.Depth,
		Stopped: stopNames[result.Stop], Cut: result.Cut, CutOff: cutOff(m.Schema, result),
		Gaps:        gaps(m.Schema, result),
		Bounds:      BoundsOf(m.Schema),
		Assumptions: assumptionsOf(m.Schema),
		Symmetry:    m.Symmetry != nil, NoSymmetry: m.NoSymmetry,
		Largest: largest(m.Schema, result.Sample),
	}
	e := newExplainer(m, options)
	r.Findings = convert(result.Findings, e.finding)
	r.judgeProperties(m.Schema, result)
	incomplete := r.Stopped != "" || len(r.NotJudged) > 0
	r.Verdict = VerdictOf(len(r.Findings) > 0, incomplete, len(r.Gaps) > 0)
	return r
}

// VerdictOf is the first verdict that applies.
func VerdictOf(failed, incomplete, gaps bool) Verdict {
	switch {
	case failed:
		return Fail
	case incomplete:
		return Incomplete
	case gaps:
		return PassWithGaps
	default:
		return Pass
	}
}

// convert maps a list. The result is never nil, which JSON would write as null.
func convert[From, To any](list []From, each func(From) To) []To {
	converted := make([]To, len(list))
	for i, x := range list {
		converted[i] = each(x)
	}
	return converted
}

// BoundsOf is the bounds under which a model was compiled.
func BoundsOf(s *machine.Schema) Bounds {
	b := &s.Bounds
	return Bounds{
		Constants: convert(b.Constants, settingOf), IDs: convert(b.IDs, settingOf), Limits: convert(b.Limits, settingOf),
		Concurrency: b.Concurrency, Crashes: b.Crashes, Serial: b.Serial,
	}
}

func assumptionsOf(s *machine.Schema) []Assumption {
	return convert(s.Assumptions, func(a machine.Assumption) Assumption { return Assumption(a) })
}

func settingOf(s machine.Setting) Setting { return Setting(s) }

// judgeProperties gives each property its status. A property holds only if the search saw enough to know that.
func (r *Report) judgeProperties(s *machine.Schema, result *explore.Result) {
	failed := map[int]bool{}
	for _, finding := range result.Findings {
		failed[finding.Property] = true
	}
	r.Properties = []Property{}
	r.NotJudged = []Property{}
	for i, p := range s.Properties {
		property := Property{Kind: p.Kind, Name: p.Name, Condition: p.Text, Status: Holds, Place: Place(p.Pos)}
		property.RestsOn = reliancesOf(s, result, i)
		// One witness settles these, however little else was explored.
		witnessed := p.Kind == machine.KindReachable || p.Kind == machine.KindExpect
		switch {
		case failed[i]:
			property.Status = Fails
		case slices.Contains(result.NotJudged, i):
			property.Status = NotJudged
			r.NotJudged = append(r.NotJudged, property)
		case !witnessed && (r.Stopped != "" || r.Cut):
			property.Status = Unrefuted
		}
		r.Properties = append(r.Properties, property)
	}
}

// gaps lists, in source order, the gaps that the compiler found and the coverage points that the search never reached.
func gaps(s *machine.Schema, result *explore.Result) []Gap {
	found := slices.Clone(s.Gaps)
	if !result.Cut {
		found = append(found, uncovered(s, result)...)
	}
	if result.Still {
		found = append(found, nothingMoves(s))
	}
	slices.SortStableFunc(found, func(a, b machine.Gap) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	found = slices.Compact(found)
	return convert(found, func(g machine.Gap) Gap { return Gap{g.Kind, g.Name, g.Message, Place(g.Pos)} })
}

// GapNothingMoves is the gap of a model in which no step changes the state.
const GapNothingMoves = "nothing_moves"

// nothingMoves points at the first action or flow, or failing that at the first property.
func nothingMoves(s *machine.Schema) machine.Gap {
	const message = "nothing moves: no step changes the state, so only its initial values were checked"
	gap := machine.Gap{Kind: GapNothingMoves, Name: s.Model, Message: message}
	if len(s.Transitions) > 0 {
		gap.Pos = s.Transitions[0].Pos
	} else if len(s.Properties) > 0 {
		gap.Pos = s.Properties[0].Pos
	}
	return gap
}

// uncovered lists the gaps of the coverage points that the search never reached.
func uncovered(s *machine.Schema, result *explore.Result) (found []machine.Gap) {
	// What a stopped search has not reached says nothing about the model.
	if result.Stop != explore.Exhausted {
		return nil
	}
	for i, point := range s.CoveragePoints {
		// Of nested code that never runs, only the outermost part is reported.
		outermost := point.Under < 0 || result.Covered[point.Under]
		if point.Kind != "" && !result.Covered[i] && outermost {
			found = append(found, point.Gap)
		}
	}
	return found
}

// cutOff lists the places of the code that a search with a cut never reached.
func cutOff(s *machine.Schema, result *explore.Result) (places []Place) {
	for _, gap := range uncovered(s, result) {
		if result.Cut && machine.IsUnreached(gap.Kind) {
			places = append(places, Place(gap.Pos))
		}
	}
	return places
}
