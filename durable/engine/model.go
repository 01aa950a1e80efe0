package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// model is a compiled model with its handlers.
type model struct {
	*compile.Model
	// id is the key of the model's source in the store. It covers the model's hash and the path of its file.
	id string
	// handlers binds the extern blocks on first use. An engine that only signals or inspects needs none.
	handlers func() (map[string]durable.Handler, error)
	// checking guards admitted, which says that the model has passed its check and that its source is stored.
	checking sync.Mutex
	admitted bool
}

// cache returns the engine's one record for an id, and makes it from compiled if there is none.
func (e *Engine) cache(id string, compiled *compile.Model) *model {
	m := &model{Model: compiled, id: id}
	m.handlers = sync.OnceValues(func() (map[string]durable.Handler, error) {
		return host.Bind(compiled, e.options.Handlers)
	})
	cached, _ := e.models.LoadOrStore(id, m)
	return cached.(*model)
}

// storedPath is the path of a model's root file relative to the store, which stays right when a project is moved.
func (e *Engine) storedPath(m *compile.Model) string {
	path, err := filepath.Abs(m.Source.Path)
	if err != nil {
		return filepath.ToSlash(path)
	}
	if relative, err := filepath.Rel(e.store.Dir(), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// realPath is the inverse of storedPath.
func (e *Engine) realPath(stored string) string {
	path := filepath.FromSlash(stored)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.store.Dir(), path)
}

// modelOf returns the model that an instance is on.
func (e *Engine) modelOf(in *sqlite.Instance) (*model, error) { return e.modelWith(in.Model, in.Name) }

// modelWith returns the model with an id, compiling its stored source if need be.
func (e *Engine) modelWith(id, instance string) (*model, error) {
	if m, cached := e.models.Load(id); cached {
		return m.(*model), nil
	}
	hash, text, err := e.store.Model(id)
	if err != nil {
		return nil, err
	}
	compiled, err := e.compileStored(text)
	if err != nil {
		// The cause is not wrapped, or commands would report it as a fault in the user's file.
		return nil, fmt.Errorf("the stored source of instance %s does not compile: %s", instance, err.Error())
	}
	if compiled.Hash != hash {
		return nil, fmt.Errorf("the stored source of instance %s %w: it does not have its hash", instance, sqlite.ErrDamaged)
	}
	return e.cache(id, compiled), nil
}

func (e *Engine) compileStored(text []byte) (*compile.Model, error) {
	source, err := e.decodeSource(text)
	if err != nil {
		return nil, err
	}
	return source.Compile()
}

func (e *Engine) decodeSource(text []byte) (source compile.Source, err error) {
	err = json.Unmarshal(text, &source)
	source.Path = e.realPath(source.Path)
	return source, err
}

// storedSource reads the source with an id, if the store has one.
func (e *Engine) storedSource(id string) (source compile.Source, stored bool, err error) {
	stored, err = e.store.HasModel(id)
	if !stored {
		return source, false, err
	}
	_, text, err := e.store.Model(id)
	if err == nil {
		source, err = e.decodeSource(text)
	}
	return source, true, err
}

// admit makes sure that a model has passed, by checking it if no verdict is stored, and stores its source.
func (e *Engine) admit(ctx context.Context, m *model) error {
	m.checking.Lock()
	defer m.checking.Unlock()
	if m.admitted {
		return nil
	}
	checker := checkerVersion()
	verdict, err := e.store.Verdict(m.Hash, checker)
	if err != nil {
		return err
	}
	if verdict == "" {
		found, err := m.Check(ctx, e.options.Check)
		if err != nil {
			return err
		}
		verdict = string(found)
	}
	source := m.Source
	source.Path = e.storedPath(m.Model)
	text, err := json.Marshal(source)
	if err != nil {
		return err
	}
	if err := e.store.PutModel(m.id, m.Hash, text, checker, verdict); err != nil {
		return err
	}
	m.admitted = true
	return nil
}

func (m *model) isAdmitted() bool {
	m.checking.Lock()
	defer m.checking.Unlock()
	return m.admitted
}
