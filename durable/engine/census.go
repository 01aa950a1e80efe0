package engine

import (
	"context"
	"math"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// checkHome returns an error if a routed event would miss state that another instance holds. What the router knows of
// those is out of date once another process has used another version of the model.
func (e *Engine) checkHome(ctx context.Context, m *compile.Model, home durable.Home, notice func(string)) error {
	if home.IsApart() {
		return nil
	}
	turn, err := e.store.RoutingTurn(m.Model, m.Hash)
	if err != nil {
		return err
	}
	if surveyed, _ := e.turns.Load(m.Model); surveyed != turn {
		e.router.Forget(m.Model)
		e.turns.Store(m.Model, turn)
	}
	return e.router.Admit(ctx, m, home, notice)
}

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
