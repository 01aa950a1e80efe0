package workspace

import (
	"slices"

	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

const enablementFile = storeFolder + "/enabled.json"

// Enablement is what people have allowed agents to execute.
type Enablement struct {
	stored
	Flows map[string]permit `json:"flows"`
}

type permit struct {
	// Hash is that of the model that may be started. A save empties it.
	Hash string `json:"hash,omitempty"`
	// Approved has each hash that was enabled since the flow was last disabled by hand. Runs stay on old sources.
	Approved []string `json:"approved"`
}

// Enablement reads what is enabled.
func (w *Workspace) Enablement() (e Enablement, err error) {
	_, err = w.load(enablementFile, &e)
	if e.Flows == nil {
		e.Flows = map[string]permit{}
	}
	return e, err
}

func (e Enablement) write() write {
	e.Format = Format
	return writeRecord(enablementFile, e)
}

func (e Enablement) suspend(names []string) (changed bool) {
	for _, name := range names {
		if p := e.Flows[name]; p.Hash != "" {
			e.Flows[name] = permit{Approved: p.Approved}
			changed = true
		}
	}
	return changed
}

// MayStart reports whether a flow is enabled at exactly this hash of its model.
func (e Enablement) MayStart(name, hash string) bool { return hash != "" && e.Flows[name].Hash == hash }

// MayContinue reports whether an instance on a model with this hash may make calls: a person enabled the hash, and
// has not disabled its flow since.
func (e Enablement) MayContinue(hash string) bool {
	for _, p := range e.Flows {
		if slices.Contains(p.Approved, hash) {
			return true
		}
	}
	return false
}

// Hash is that of a flow's model, imports included, or empty if it has errors.
func (v *View) Hash(name string) string {
	model, problems := load.Model(v.Path(name), typecheck.Options{}, v.Read)
	if problems.HasErrors() {
		return ""
	}
	return model.Hash()
}

// IsEnabled reports whether a flow may be started as the view has it.
func (v *View) IsEnabled(e Enablement, name string) bool {
	return e.Flows[name].Hash != "" && e.MayStart(name, v.Hash(name))
}

// Enable lets agents execute a flow as the view has it, while its model has the hash. If it has passed the whole gate,
// it is no longer unchecked.
func (v *View) Enable(name, hash string, passedGate bool) error {
	sources := Snapshot{}
	sources.Add(v.Dir, v.Path(name), v.Read)
	return v.locked(func() error {
		e, err := v.Enablement()
		if err != nil {
			return err
		}
		approved := slices.DeleteFunc(e.Flows[name].Approved, func(old string) bool { return old == hash })
		e.Flows[name] = permit{hash, append(approved, hash)}
		var writes []write
		if passedGate {
			if writes, err = v.markUnchecked(map[string]bool{name: false}); err != nil {
				return err
			}
		}
		writes = append(writes, e.write(), writeRecord(lastEnabledFile(name), lastEnabled{stored{Format}, sources}))
		return v.commit(writes, func() error { return nil })
	})
}

// Disable withdraws every version of a flow, and reports whether any had been enabled.
func (w *Workspace) Disable(name string) (was bool, err error) {
	err = w.locked(func() error {
		e, err := w.Enablement()
		if err != nil {
			return err
		}
		_, was = e.Flows[name]
		delete(e.Flows, name)
		return w.put(e.write())
	})
	return was, err
}
