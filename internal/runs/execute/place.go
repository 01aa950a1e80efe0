package execute

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/runs/usage"
)

// storeName is the folder of a store that nobody has named.
const storeName = ".fgc"

// storesAbove lists the stores in a folder and in those above it, nearest first.
func storesAbove(dir string) (stores []string) {
	for {
		if store := filepath.Join(dir, storeName); engine.Exists(store) {
			stores = append(stores, usage.RealPath(store))
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return stores
		}
		dir = parent
	}
}

// nearestStore is the nearest store in the current folder or above, as a list of at most one.
func nearestStore() []string {
	dir, _ := os.Getwd() // Without a current folder, "" finds what a relative path would.
	stores := storesAbove(dir)
	return stores[:min(len(stores), 1)]
}

// place is the search for a model's store. It never settles for an empty one where it can know of the real one, as
// that would make once-only calls again.
type place struct {
	Service
	model  host.Known
	record *usage.Record
	uses   []usage.Use
	// fresh says that the user means to start afresh.
	fresh bool
	// named is the store as the user wrote it, if they did.
	named string
	// passedOver lists other stores with runs of the model, which the user has chosen to leave.
	passedOver []string
}

// placeOf finds a model's store, which is then the Dir of the result.
func (s Service) placeOf(m *compile.Model, fresh bool) (*place, error) {
	p := &place{Service: s.withDefaults(), model: usage.Describe(m), fresh: fresh, named: s.named()}
	record, err := usage.Open()
	if err == nil {
		p.record = &record
		err = p.readUses()
	} else if p.named != "" {
		err = nil // An account with no folder of its own can still name its store.
	}
	switch {
	case err != nil:
		return nil, err
	case p.named != "":
		return p, p.checkNamed()
	}
	return p, p.find()
}

// readUses finds the record of the model, also if its file has been renamed or moved.
func (p *place) readUses() (err error) {
	p.uses, err = p.record.At(p.model.Path)
	if err == nil && len(p.uses) == 0 {
		p.uses = slices.DeleteFunc(p.record.All(), func(use usage.Use) bool {
			sameFolder := filepath.Dir(use.Model.Path) == filepath.Dir(p.model.Path)
			leftBehind := use.Named == "" && p.mayHaveBeen(use.Model) && engine.Exists(use.Store)
			return !leftBehind && (!sameFolder || !use.Model.IsGone())
		})
	}
	p.uses = slices.DeleteFunc(p.uses, func(use usage.Use) bool {
		onOtherHost := !filepath.IsAbs(use.Store)
		return onOtherHost || !p.model.Resembles(use.Model)
	})
	return err
}

// mayHaveBeen reports whether another model is this one's file, or has gone and had its text or its name.
func (p *place) mayHaveBeen(other host.Known) bool {
	moved := (other.Hash == p.model.Hash || other.Name == p.model.Name) && other.IsGone()
	return (moved || p.model.SameFile(other)) && p.model.Resembles(other)
}

func (p *place) useOf(store string) (usage.Use, bool) {
	i := slices.IndexFunc(p.uses, func(use usage.Use) bool { return use.Store == store })
	if i < 0 {
		return usage.Use{}, false
	}
	return p.uses[i], true
}

// checkNamed takes the user's word for a store, unless the same words have meant another.
func (p *place) checkNamed() error {
	if use, found := p.useOf(usage.RealPath(p.named)); found {
		return p.checkKept(use)
	}
	for _, use := range p.uses {
		if use.Named == p.named && !p.fresh {
			return p.refuse("%s is not the store %s, which that name has meant so far", usage.RealPath(p.named), use.Store)
		}
	}
	return nil
}

// find chooses the store of a model for which none is named.
func (p *place) find() error {
	own := storesAbove(filepath.Dir(p.model.Path))
	candidates := slices.Concat(own, nearestStore())
	if i := slices.IndexFunc(p.uses, func(use usage.Use) bool { return use.Named == "" }); i >= 0 {
		p.Dir = p.uses[i].Store
		if err := p.checkKept(p.uses[i]); err != nil {
			return err
		}
		return p.checkOthers(nearestStore())
	}
	holder, err := p.firstHolder(candidates)
	if err != nil {
		return err
	}
	p.Dir = cmp.Or(holder, p.newStore(own))
	if use, found := p.useOf(p.Dir); found {
		err = p.checkKept(use)
	} else if len(p.uses) > 0 && !p.fresh {
		err = p.refuse("its runs are in the store %s, and not in %s", p.uses[0].Store, p.Dir)
	}
	if err != nil {
		return err
	}
	return p.checkOthers(candidates)
}

// newStore is where a model that has no runs anywhere is to keep them. It is always in the model's folder or above.
func (p *place) newStore(own []string) string {
	if p.Workspace != "" {
		return usage.RealPath(p.Workspace)
	}
	if len(own) > 0 {
		return own[0]
	}
	current := usage.RealPath(".")
	if relative, err := filepath.Rel(current, p.model.Path); err == nil && filepath.IsLocal(relative) {
		return filepath.Join(current, storeName)
	}
	return filepath.Join(filepath.Dir(p.model.Path), storeName)
}

// firstHolder is the first of some stores that has executed the model, or empty.
func (p *place) firstHolder(stores []string) (string, error) {
	for _, store := range stores {
		var known []host.Known
		err := Service{Dir: store}.open(func(e *engine.Engine) (err error) {
			known, err = e.Known(p.model.Hash)
			return err
		})
		if err != nil || slices.ContainsFunc(known, p.mayHaveBeen) {
			return store, err
		}
	}
	return "", nil
}

// checkOthers refuses to pass over a store that has executed the model too, and that the record does not have.
func (p *place) checkOthers(stores []string) error {
	for _, store := range stores {
		if _, recorded := p.useOf(store); recorded || store == p.Dir {
			continue
		}
		holder, err := p.firstHolder([]string{store})
		switch {
		case err != nil:
			return err
		case holder != "" && !p.fresh:
			return p.refuse("it has runs in the store %s, which %s knows nothing of", holder, p.Dir)
		case holder != "":
			p.passedOver = append(p.passedOver, holder)
		}
	}
	if p.Workspace != "" && p.Dir != usage.RealPath(p.Workspace) {
		return fmt.Errorf("%w: the runs of %s are in the store %s, and not in the workspace's: name it in $%s",
			durable.ErrBadInput, p.model.Name, p.Dir, StoreVariable)
	}
	return nil
}

// checkKept refuses a store that has lost what the model did in it.
func (p *place) checkKept(use usage.Use) error {
	switch {
	case p.fresh:
		return nil
	case !engine.Exists(use.Store):
		return p.refuse("its store %s is missing, with the memory of the calls that it has made", use.Store)
	case use.Run == "":
		return nil
	}
	err := findRun(use.Store, use.Run)
	if errors.Is(err, engine.ErrNotFound) {
		return p.refuse("the store %s does not have its run %s, so it is another store or an older copy", use.Store, use.Run)
	}
	return err
}

func findRun(store, id string) error {
	return Service{Dir: store}.With(func(e *engine.Engine) error { return e.Find(id) })
}

func (p *place) refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s has been executed before, and %s. Put the right store back or name it with --store; "+
		"or, if a fresh start is meant, say so once with --fresh",
		durable.ErrBadInput, p.model.Name, fmt.Sprintf(format, args...))
}

// remember records that the model has used the store. The run is empty for a signal.
func (p *place) remember(run string) {
	if p.record == nil {
		return
	}
	store := usage.RealPath(p.Dir)
	if use, found := p.useOf(store); found && !p.fresh {
		run = cmp.Or(run, use.Run)
	}
	err := p.record.Put(usage.Use{Model: p.model, Store: store, Named: p.named, Run: run})
	for _, other := range p.passedOver {
		err = errors.Join(err, p.record.Put(usage.Use{Model: p.model, Store: other, Named: other}))
	}
	if err != nil {
		p.Notice("cannot record which store the model uses: " + err.Error())
	}
}

// remembering adds that to what is called when a run is stored, which is before its first call.
func (p *place) remembering(accepted func(string)) func(string) {
	return func(run string) {
		p.remember(run)
		if accepted != nil {
			accepted(run)
		}
	}
}

// ForRun returns the service on the store that has a run. Unless one is named, that may be any in the record.
func (s Service) ForRun(id string) Service {
	if s.named() != "" || s.Workspace != "" {
		return s
	}
	stores := nearestStore()
	if len(stores) > 0 && !errors.Is(findRun(stores[0], id), engine.ErrNotFound) {
		return s
	}
	record, err := usage.Open()
	if err != nil {
		return s
	}
	for _, use := range record.All() {
		if use.Named != "" || slices.Contains(stores, use.Store) {
			continue
		}
		stores = append(stores, use.Store)
		if findRun(use.Store, id) == nil {
			s.Dir = use.Store
			break
		}
	}
	return s
}

// shortPath is a path as a person in the current folder would write it.
func shortPath(path string) string {
	short, _ := strings.CutPrefix(path, usage.RealPath(".")+string(filepath.Separator))
	return short
}
