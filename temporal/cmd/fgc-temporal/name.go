package main

import (
	"path/filepath"

	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/runs/usage"
)

// named returns a model under the name that its instances have. Temporal cannot be asked which name a file had before
// it was renamed, so that comes from the user's record. remember adds the model to it.
func (h *temporalHost) named(m *compile.Model, fresh bool) (_ *compile.Model, remember func(), err error) {
	record, err := usage.Open()
	if err != nil && m.HasOwnName() {
		return m, func() {}, nil
	}
	if err != nil {
		return nil, nil, err
	}
	known := usage.Describe(m)
	var earlier []host.Known
	for _, use := range record.All() {
		related := use.Model.Hash == known.Hash || filepath.Dir(use.Model.Path) == filepath.Dir(known.Path)
		if use.Store == h.place && related {
			earlier = append(earlier, use.Model)
		}
	}
	known.Name, err = known.NameAmong(earlier, fresh)
	if err != nil {
		return nil, nil, err
	}
	remember = func() {
		if err := record.Put(usage.Use{Model: known, Store: h.place, Named: h.place}); err != nil {
			warn("cannot record the model's name: " + err.Error())
		}
	}
	m, err = m.Named(known.Name)
	return m, remember, err
}

// remembering prepares a request, so that its model is recorded once the run is stored.
func (h *temporalHost) remembering(m *compile.Model, request *host.Request) (*compile.Model, error) {
	m, remember, err := h.named(m, request.Fresh)
	request.Accepted = after(remember, request.Accepted)
	return m, err
}

// after returns a callback that calls first, and then accepted if that is set.
func after(first func(), accepted func(id string)) func(id string) {
	return func(id string) {
		first()
		if accepted != nil {
			accepted(id)
		}
	}
}
