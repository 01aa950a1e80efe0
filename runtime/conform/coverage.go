package conform

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// Coverage says how much of the model the code was taken through.
type Coverage struct {
	// Steps counts the actions, the flows' starts and each call of a block. Branches counts the arms and marks.
	// Crashes counts each step with each policy. Overlaps counts each block beside another run that is at each block.
	Steps, Branches, Crashes, Overlaps Tally
	// Missed has what was not covered. A branch is covered only if nothing else explains what the code did.
	Missed []report.Gap
}

// Tally is a number covered, out of those that the model can reach.
type Tally struct{ Covered, Total int }

func (t Tally) String() string { return fmt.Sprintf("%d/%d", t.Covered, t.Total) }

// The kinds of gap.
const (
	GapUncovered = "uncovered"
	GapUnseen    = "unobserved"
)

const policies = int(machine.Resume) + 1

// coverage tracks goals, which are the things to cover. Their numbers are, in order: the coverage points; each
// transition and then each program counter, under each crash policy; and each pair of blocks.
type coverage struct {
	*machine.Schema
	wanted map[int]bool // the goals that the model can reach
	met    map[int]bool // those that the code was taken through
	// metCache saves most of the look-ups in met. A slot holds a goal plus 1.
	metCache [1 << 12]int
	// points is the bit set of the coverage points that have been passed for certain.
	points []uint64
}

func newCoverage(s *machine.Schema) *coverage {
	return &coverage{
		Schema: s, wanted: map[int]bool{}, met: map[int]bool{},
		points: make([]uint64, (len(s.CoveragePoints)+63)/64),
	}
}

func (c *coverage) stepGoal(o *machine.Outcome) int {
	if o.PC < 0 {
		return len(c.CoveragePoints) + o.Transition*policies + int(o.Crash)
	}
	return len(c.CoveragePoints) + (len(c.Transitions)+o.PC)*policies + int(o.Crash)
}

func (c *coverage) firstOverlap() int {
	return len(c.CoveragePoints) + (len(c.Transitions)+len(c.ProgramCounters))*policies
}

func (c *coverage) overlapGoal(pc, other int) int {
	return c.firstOverlap() + c.ProgramCounters[pc].Block*len(c.Blocks) + c.ProgramCounters[other].Block
}

func (c *coverage) isBranch(point int) bool {
	return c.CoveragePoints[point].Kind == "unreached_branch" || c.CoveragePoints[point].Kind == "unreached_mark"
}

func (c *coverage) meet(goal int) {
	if slot := &c.metCache[goal%len(c.metCache)]; *slot != goal+1 {
		*slot = goal + 1
		c.met[goal] = true
		c.wanted[goal] = true
	}
}

// recordStep meets the goal of a step, and those of its overlaps with the other runs in flight.
func (c *coverage) recordStep(cs *candidates, from candidate, o *machine.Outcome) {
	c.meet(c.stepGoal(o))
	if o.PC < 0 {
		return
	}
	for i := range cs.runCount(from) {
		if number, transition, value := cs.runAt(from, i); number != cs.step.run {
			c.meet(c.overlapGoal(o.PC, c.ProgramCounterOf(transition, value)))
		}
	}
}

// recordPoints meets the goals of the branches that every candidate has passed.
func (c *coverage) recordPoints(cs *candidates) {
	for k := range c.points {
		fresh := ^c.points[k]
		for _, x := range cs.all {
			fresh &= x[k]
		}
		c.points[k] |= fresh
		for ; fresh != 0; fresh &= fresh - 1 {
			if point := 64*k + bits.TrailingZeros64(fresh); c.isBranch(point) {
				c.meet(point)
			}
		}
	}
}

// wantAll is for a model too large for the bounded search, of which any step or branch may be reachable.
func (c *coverage) wantAll() {
	for point := range c.CoveragePoints {
		if c.isBranch(point) {
			c.wanted[point] = true
		}
	}
	for i := range len(c.Transitions) + len(c.ProgramCounters) {
		c.wanted[len(c.CoveragePoints)+i*policies] = true
	}
}

// describe says what a goal is, and where it is counted.
func (c *coverage) describe(goal int, sum *Coverage) (*Tally, report.Gap) {
	gap := func(name string, pos machine.Pos, words ...string) report.Gap {
		message := "not covered: " + strings.Join(words, " ")
		return report.Gap{Kind: GapUncovered, Name: name, Place: report.Place(pos), Message: message}
	}
	if goal < len(c.CoveragePoints) {
		point := c.CoveragePoints[goal]
		if point.Kind == "unreached_mark" {
			return &sum.Branches, gap(point.Name, point.Pos, "mark", point.Name)
		}
		return &sum.Branches, gap(point.Name, point.Pos, "a branch of", point.Name)
	}
	if pair := goal - c.firstOverlap(); pair >= 0 {
		block := c.Blocks[pair/len(c.Blocks)]
		other := c.Blocks[pair%len(c.Blocks)]
		return &sum.Overlaps, gap(block.Name, block.Pos, block.Name, "while another run is at", other.Name)
	}
	index := (goal - len(c.CoveragePoints)) / policies
	crash := machine.CrashPolicy((goal - len(c.CoveragePoints)) % policies)
	var g report.Gap
	if index < len(c.Transitions) {
		g = gap(c.Transitions[index].Name, c.Transitions[index].Pos, c.Transitions[index].Name)
	} else {
		pc := c.ProgramCounters[index-len(c.Transitions)]
		name := c.Blocks[pc.Block].Name
		g = gap(name, pc.Pos, name, "in", c.Transitions[pc.Transition].Name)
	}
	if crash == machine.NoCrash {
		return &sum.Steps, g
	}
	g.Message += ", with a crash and then " + crash.String()
	return &sum.Crashes, g
}
