package engine

import (
	"context"
	"math"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// census is the host.Census of a store.
type census struct{ store *sqlite.Store }

func (c census) Instances(_ context.Context, m *compile.Model) (all []host.Listed, err error) {
	err = c.store.View(func(v sqlite.View) error {
		all, err = v.Placed(m.Model, m.StillRoutes)
		return err
	})
	return all, err
}

func (c census) Log(_ context.Context, instance string, visit func(durable.Record) error) error {
	return c.store.View(func(v sqlite.View) error {
		in, err := v.Instance(instance)
		if err != nil {
			return err
		}
		return v.Records(in, 1, math.MaxInt32, visit)
	})
}
