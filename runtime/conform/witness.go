package conform

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// witness looks for a sign that there is a system behind the adapter. Hidden fields and a lenient model can let an
// adapter match that does nothing, or only hands back its arguments or its aim. Such an adapter has no memory: its
// projection never changes, and it always answers one question in the same way.
type witness struct {
	remembers bool              // the projection has changed, or a question has had two answers
	computes  bool              // some result was not zero
	answers   map[uint64]uint64 // the last answer to each question, both hashed
}

func (w *witness) observe(d *driver, r *record) {
	w.remembers = w.remembers || !d.mask.Agree(d.seen, r.state)
	if w.remembers || !r.isCall() {
		return
	}
	question := hash(uint64(d.ProgramCounters[r.pc].Block), uint64(r.aim))
	question = hash(question, r.callArgs.Words...)
	answer := hash(uint64(r.failed), machine.Bit(r.aborted))
	answer = hash(answer, r.result.Words...)
	if w.answers == nil {
		w.answers = map[uint64]uint64{}
	}
	earlier, asked := w.answers[question]
	w.answers[question] = answer
	w.remembers = asked && earlier != answer
	w.computes = w.computes || r.result.Type != nil && !r.result.IsZero()
}

// convinced reports whether the match means anything. Of a model that writes nothing, only results can be asked.
func (d *driver) convinced() bool {
	writes := slices.ContainsFunc(d.Transitions, func(m machine.Transition) bool { return len(m.Writes) > 0 })
	return d.witness.remembers || !writes && d.witness.computes
}

// unseen lists the hidden fields that no block reads. Nothing that the code does to them can show.
func (d *driver) unseen() (gaps []report.Gap) {
	for i, field := range d.Fields {
		reveals := func(b machine.Block) bool {
			writesOther := slices.ContainsFunc(b.Writes, func(k int) bool { return k != i })
			return slices.Contains(b.Reads, i) && (b.Result != nil || writesOther)
		}
		if !slices.Contains(d.visible, i) && !slices.ContainsFunc(d.Blocks, reveals) {
			message := field.Name + " is hidden, and no result or other field depends on it"
			gaps = append(gaps, report.Gap{Kind: GapUnseen, Name: field.Name, Message: message})
		}
	}
	return gaps
}
