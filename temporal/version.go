package temporal

import (
	"errors"
	"fmt"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
)

// An instance moves to another source by an update that brings that source, so a replay finds it in the history.
// The sender prepares the move and checks the model from the instance's state, as a workflow has no time for a search.

// errOtherSource rejects a command that needs the instance to move first.
var errOtherSource = errors.New("the instance is on another source")

// version is what a sender needs to prepare a move.
type version struct {
	Hash     string            `json:"hash"`
	Source   compile.Source    `json:"source"`
	Single   bool              `json:"single,omitempty"`
	Instance *durable.Instance `json:"instance"`
}

func (v *version) compile() (*compile.Model, error) {
	b := beginning{Format: format, Hash: v.Hash, Source: v.Source}
	m, err := b.compile()
	if err == nil && !m.Reads(v.Instance) {
		err = errors.New("its worker packs states in another way than this version of fgc")
	}
	return m, err
}

// checkSource refuses a command whose sender has another model. A signal is for the open runs if there are any, and
// acts on the source that they are on.
func (in *instance) checkSource(c command) error {
	isSignal := c.Event.Kind == durable.Signal
	switch {
	case isSignal && in.Instance.Retired && !c.Create:
		return failure(durable.ErrRefused, "instance %s has been retired", in.name)
	case c.Hash == "" || c.Hash == in.began.Hash || c.Source != nil || isSignal && !in.Instance.Idle():
		return nil
	}
	return failure(errOtherSource, "instance %s is on another source or other settings", in.name)
}

// modelAfter is the model that applies a command.
func (in *instance) modelAfter(c command) (*model, error) {
	if c.Source == nil {
		return in.model, nil
	}
	m, err := in.host.modelOf(&beginning{Format: format, Hash: c.Hash, Source: *c.Source})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", durable.ErrBadInput, err)
	}
	return m, nil
}

// moveTo has the instance go on with a model. Its runs so far keep the hash of theirs.
func (in *instance) moveTo(m *model) {
	if m == in.model {
		return
	}
	for i := range in.Runs {
		if in.Runs[i].Hash == "" {
			in.Runs[i].Hash = in.began.Hash
		}
	}
	in.model = m
	in.began.Hash = m.Hash
	in.began.Source = m.Source
}
