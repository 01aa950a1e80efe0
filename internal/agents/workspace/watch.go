package workspace

import (
	"context"
	"maps"
	"slices"
	"time"
)

// Event says that a flow was created, changed or deleted, or that a file that it imports was.
type Event struct {
	Name    string `json:"path"`
	Change  string `json:"change"`
	Version string `json:"version,omitempty"`
}

// The changes.
const (
	Created       = "created"
	Changed       = "changed"
	Deleted       = "deleted"
	ImportChanged = "import_changed"
)

// watcher finds changes by comparing contents, which works on every file system and whatever an editor does to save.
type watcher struct {
	w        *Workspace
	versions map[string]string
}

// Watch reports every flow as created. It returns the loop that reports changes from then on, until its context ends.
func (w *Workspace) Watch(notify func(Event)) func(context.Context) {
	x := &watcher{w: w}
	for _, event := range x.poll() {
		notify(event)
	}
	return func(ctx context.Context) { x.run(ctx, notify) }
}

// poll lists the changes since the last call.
func (x *watcher) poll() (events []Event) {
	v, before := x.w.View(), x.versions
	x.versions = map[string]string{}
	var changed []File
	for _, file := range v.Flows() {
		x.versions[file.Name] = file.Version
		if before[file.Name] != file.Version {
			changed = append(changed, file)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if x.versions[name] == "" {
			changed = append(changed, File{Name: name})
		}
	}
	if len(changed) == 0 {
		return nil
	}
	names, _ := v.withImporters(changed)
	for _, name := range names {
		event := Event{name, Changed, x.versions[name]}
		switch {
		case event.Version == "":
			event.Change = Deleted
		case before[name] == "":
			event.Change = Created
		case before[name] == event.Version:
			event.Change = ImportChanged
		}
		events = append(events, event)
	}
	return events
}

// run polls until the context ends: four times a second, or in a large folder so as to use a fiftieth of a core.
func (x *watcher) run(ctx context.Context, notify func(Event)) {
	const shortest = 250 * time.Millisecond
	for pause := shortest; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		start := time.Now()
		events := x.poll()
		pause = min(max(shortest, 50*time.Since(start)), time.Minute)
		for _, event := range events {
			notify(event)
		}
	}
}
