// Package engine executes flows durably on an embedded SQLite store. It is the Go API behind `fgc exec`, `fgc signal`
// and `fgc runs`, and shares a store with them and with other processes.
//
// It has no goroutine of its own: whoever starts, signals, resumes or recovers makes the calls that follow, and
// returns when there are none left to make. When a context ends, calls in flight are cancelled and no other begins.
package engine

import (
	"io"
	"os"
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
	// Committed is called after each commit, before the calls that it allows are made. It may be called from any goroutine.
	Committed func(instance string, entries []durable.Entry)
}

// Engine is an open store, and the handlers that its runs use. It is safe for concurrent use.
type Engine struct {
	options Options
	store   *sqlite.Store
	// models caches a *model for each id that an instance or a caller has used.
	models sync.Map
	router host.Router
	// turns has, by a model's name, the store's RoutingTurn for which the router's survey holds.
	turns sync.Map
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
	return &Engine{options: options, store: s, router: host.Router{Census: census{s}}}, nil
}

// DatabaseFile is the name of the database within a store's folder.
const DatabaseFile = sqlite.File

// Exists reports whether a folder holds a store. Unlike Open, it creates nothing.
func Exists(dir string) bool { return sqlite.Exists(dir) }

// Close closes the store. Call it when every other call has returned.
func (e *Engine) Close() error { return e.store.Close() }

// lockedWriter lets one call print at a time.
type lockedWriter struct {
	sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.Lock()
	defer w.Unlock()
	return w.to.Write(p)
}
