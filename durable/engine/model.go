package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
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

// modelFor returns the engine's record of a model that a caller has loaded.
func (e *Engine) modelFor(compiled *compile.Model) *model {
	digest := sha256.Sum256([]byte(compiled.Hash + e.storedPath(compiled)))
	return e.cache(fmt.Sprintf("%x", digest[:12]), compiled)
}

// modelOf returns the model that an instance began with, compiling its stored source if need be.
func (e *Engine) modelOf(in *sqlite.Instance) (*model, error) {
	if m, cached := e.models.Load(in.Model); cached {
		return m.(*model), nil
	}
	hash, text, err := e.store.Model(in.Model)
	if err != nil {
		return nil, err
	}
	compiled, err := e.compileStored(text)
	if err != nil {
		// The cause is not wrapped, or commands would report it as a fault in the user's file.
		return nil, fmt.Errorf("the stored source of instance %s does not compile: %s", in.Name, err.Error())
	}
	if compiled.Hash != hash {
		return nil, fmt.Errorf("the stored source of instance %s %w: it does not have its hash", in.Name, sqlite.ErrDamaged)
	}
	return e.cache(in.Model, compiled), nil
}

func (e *Engine) compileStored(text []byte) (*compile.Model, error) {
	var source compile.Source
	if err := json.Unmarshal(text, &source); err != nil {
		return nil, err
	}
	source.Path = e.realPath(source.Path)
	return source.Compile()
}

// admit makes sure that a model has passed, by checking it if no verdict is stored, and stores its source.
// It does neither for the sake of an event that would be refused.
func (e *Engine) admit(ctx context.Context, m *model, event durable.Event) error {
	m.checking.Lock()
	defer m.checking.Unlock()
	if m.admitted {
		return nil
	}
	if err := host.Try(m.Model, event); err != nil {
		return err
	}
	if _, err := m.handlers(); err != nil && event.Kind == durable.Start {
		return err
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

// checkSameFile refuses a model that only shares its name with the one that an instance began with. An edited version
// of the same file is accepted, and so is any file once the first has gone.
func (e *Engine) checkSameFile(m *model, in *sqlite.Instance) error {
	original, err := e.modelOf(in)
	if err != nil {
		return err
	}
	if original.Hash == m.Hash || !areDistinctFiles(original.Source.Path, m.Source.Path) {
		return nil
	}
	return fmt.Errorf("%w: instance %s belongs to %s, whose model has the same name as that of %s: "+
		"give one a `model` line of its own", durable.ErrBadInput, in.Name, original.Source.Path, m.Source.Path)
}

// areDistinctFiles reports whether both paths exist, and lead to different files.
func areDistinctFiles(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && !os.SameFile(infoA, infoB)
}

// checkerVersion is fgc's version. A newer one may find what an older one missed, so it checks again.
func checkerVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/fgc/fgc" {
				return module.Version
			}
		}
	}
	return ""
}
