// Package engine executes flows durably on an embedded SQLite store. It is the Go API behind `fgc exec`, `fgc signal`
// and `fgc runs`, and shares a store with them and with other processes.
//
// It has no goroutine of its own: whoever starts, signals, resumes or recovers makes the calls that follow, and
// returns when there are none left to make. When a context ends, calls in flight are cancelled and no other begins.
package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// Options configure an engine.
type Options struct {
	Handlers bind.Registry
	// Stdout takes what steps print, a write at a time. The default is os.Stdout.
	Stdout io.Writer
	// AuditKey, if set, makes the hashes of new instances HMACs. They can then be advanced and verified only with it.
	AuditKey []byte
	// Check bounds the search of a model that has no stored verdict.
	Check compile.CheckOptions
	// Relaxed does not wait for the disk at each commit. A power failure can then undo commits, and so repeat calls.
	Relaxed bool
	// Committed is told of each commit, before the calls that it allows are made. It may be called from any goroutine.
	Committed func(instance string, entries []durable.Entry)
}

// Engine is an open store, and the handlers that its runs use. It is safe for concurrent use.
type Engine struct {
	options Options
	store   *sqlite.Store
	// models has, by id, the models of the instances that have been touched.
	models sync.Map
}

// model is a model with its handlers.
type model struct {
	*compile.Model
	id       string
	handlers func() (map[string]durable.Handler, error)
	checking sync.Mutex
	admitted bool
}

// Open opens the store in a folder, usually .fgc, and makes it if there is none.
func Open(dir string, options Options) (*Engine, error) {
	if options.Stdout == nil {
		options.Stdout = os.Stdout
	}
	options.Stdout = &lockedWriter{to: options.Stdout}
	s, err := sqlite.Open(dir, options.Relaxed)
	if err != nil {
		return nil, err
	}
	return &Engine{options: options, store: s}, nil
}

// DatabaseFile is the name of the database within a store's folder.
const DatabaseFile = sqlite.File

// Exists reports whether a folder holds a store. Unlike Open, it creates nothing.
func Exists(dir string) bool { return sqlite.Exists(dir) }

// Close closes the store. Call it when every other call has returned.
func (e *Engine) Close() error { return e.store.Close() }

type lockedWriter struct {
	sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.Lock()
	defer w.Unlock()
	return w.to.Write(p)
}

func (e *Engine) keep(id string, compiled *compile.Model) *model {
	m := &model{Model: compiled, id: id}
	m.handlers = sync.OnceValues(func() (map[string]durable.Handler, error) { return host.Bind(compiled, e.options.Handlers) })
	kept, _ := e.models.LoadOrStore(id, m)
	return kept.(*model)
}

// storedPath is a root file's path from the store, which stays right when a project is moved.
func (e *Engine) storedPath(m *compile.Model) string {
	path, err := filepath.Abs(m.Source.Path)
	if relative, relErr := filepath.Rel(e.store.Dir(), path); err == nil && relErr == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (e *Engine) realPath(stored string) string {
	if path := filepath.FromSlash(stored); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.store.Dir(), filepath.FromSlash(stored))
}

// given is the engine's own record of a model that a caller has loaded.
func (e *Engine) given(compiled *compile.Model) *model {
	digest := sha256.Sum256([]byte(compiled.Hash + e.storedPath(compiled)))
	return e.keep(fmt.Sprintf("%x", digest[:12]), compiled)
}

// modelOf is the model that an instance began with.
func (e *Engine) modelOf(in *sqlite.Instance) (*model, error) {
	if m, known := e.models.Load(in.Model); known {
		return m.(*model), nil
	}
	hash, text, err := e.store.Model(in.Model)
	if err != nil {
		return nil, err
	}
	var source compile.Source
	var compiled *compile.Model
	err = json.Unmarshal(text, &source)
	if err == nil {
		source.Path = e.realPath(source.Path)
		compiled, err = source.Compile()
	}
	if err != nil {
		return nil, fmt.Errorf("the stored source of instance %s does not compile: %s", in.Name, err.Error())
	} else if compiled.Hash != hash {
		return nil, fmt.Errorf("the stored source of instance %s %w: it does not have its hash", in.Name, sqlite.ErrDamaged)
	}
	return e.keep(in.Model, compiled), nil
}

// admit sees that a model has passed, by checking it if no verdict is stored, and stores its source.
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
		if verdict = string(found); err != nil {
			return err
		}
	}
	source := m.Source
	source.Path = e.storedPath(m.Model)
	text, err := json.Marshal(source)
	if err == nil {
		err = e.store.PutModel(m.id, m.Hash, text, checker, verdict)
	}
	m.admitted = err == nil
	return err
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
