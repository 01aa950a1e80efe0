package engine

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

// modelFor returns the engine's record of a model that a caller has loaded, under the name that its instances have.
func (e *Engine) modelFor(compiled *compile.Model, fresh bool) (*model, error) {
	digest := sha256.Sum256([]byte(compiled.Hash + e.storedPath(compiled)))
	id := fmt.Sprintf("%x", digest[:12])
	if m, cached := e.models.Load(id); cached {
		return m.(*model), nil
	}
	name, err := e.nameOf(compiled, id, fresh)
	if err != nil {
		return nil, err
	}
	named, err := compiled.Named(name)
	if err != nil {
		return nil, err
	}
	return e.cache(id, named), nil
}

func (e *Engine) nameOf(compiled *compile.Model, id string, fresh bool) (string, error) {
	source, stored, err := e.storedSource(id)
	switch {
	case err != nil:
		return "", err
	case stored && source.Name != "":
		return source.Name, nil
	case stored:
		return compiled.Model, nil
	}
	earlier, err := e.Known(compiled.Hash)
	if err != nil {
		return "", err
	}
	return host.KnownOf(compiled).NameAmong(earlier, fresh)
}

// Known lists, newest first, the latest model that the store has from each file, and those with a hash.
func (e *Engine) Known(hash string) (known []host.Known, err error) {
	rows, err := e.store.Models()
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, row := range rows {
		source, _, err := e.storedSource(row.ID)
		if err != nil {
			return nil, err
		}
		if seen[source.Path] && row.Hash != hash {
			continue
		}
		seen[source.Path] = true
		// A source that no longer compiles is an error for its own instances only.
		if compiled, err := source.Compile(); err == nil {
			known = append(known, host.KnownOf(compiled))
		}
	}
	return known, nil
}

// programWith finds a version of an instance's model by its hash.
func (e *Engine) programWith(instance, hash string) (*durable.Program, error) {
	rows, err := e.store.Models()
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if row.Hash != hash {
			continue
		}
		m, err := e.modelWith(row.ID, instance)
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(instance, m.Model.Model+"/") {
			return m.Program, nil
		}
	}
	return nil, fmt.Errorf("the store has no source with the hash %.12s", hash)
}

// checkerVersion identifies this build of fgc. Another may find what this one missed, so it checks again. A build from
// a working folder has no version that tells it from the next, and goes by its executable.
var checkerVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
			if module.Path == "github.com/fgc/fgc" && isExact(module) {
				return module.Version
			}
		}
	}
	path, _ := os.Executable() // Without a path Stat fails.
	info, err := os.Stat(path)
	if err != nil {
		return "process " + host.NewID()
	}
	return fmt.Sprintf("build of %d bytes at %s", info.Size(), info.ModTime().UTC().Format(time.RFC3339Nano))
})

// isExact reports whether a module's version says what its code is.
func isExact(module *debug.Module) bool {
	return module.Replace == nil && strings.HasPrefix(module.Version, "v") && !strings.HasSuffix(module.Version, "+dirty")
}
