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
	remembers, computes bool
	answers             map[uint64]uint64
}

func (w *witness) note(d *driver, r *record) {
	w.remembers = w.remembers || !d.looksLike(d.seen, r.state)
	if w.remembers || !r.isCall() {
		return
	}
	question := hash(hash(uint64(d.ProgramCounters[r.position].Block), uint64(r.aim)), r.callArgs.Words...)
	answer := hash(hash(uint64(r.failed), machine.Bit(r.aborted)), r.result.Words...)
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
		tells := func(b machine.Block) bool {
			return slices.Contains(b.Reads, i) && (b.Result != nil || slices.ContainsFunc(b.Writes, func(k int) bool { return k != i }))
		}
		if !slices.Contains(d.visible, i) && !slices.ContainsFunc(d.Blocks, tells) {
			gaps = append(gaps, report.Gap{Kind: GapUnseen, Name: field.Name, Message: field.Name + " is hidden, and no result or other field depends on it"})
		}
	}
	return gaps
}
