package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// Save says how a view's changes are saved.
type Save struct {
	verify.Options
	// Why is kept with the revision.
	Why string
	// AcceptIncomplete saves a model whose search was stopped before it found anything.
	AcceptIncomplete bool
	// Draft is deleted with the save, and must not have changed.
	Draft *Draft
}

// Save passes the view's changes through the gate, and writes all of them or none. It refuses them if any file that
// the gate relied on has changed since the view read it. Each flow that they reach is disabled.
func (v *View) Save(ctx context.Context, save Save) (*Judgement, error) {
	j, err := v.Gate(ctx, save.Options)
	if err != nil {
		return nil, err
	} else if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	if why := map[report.Verdict]string{
		Invalid: "has errors", report.Fail: "fails its check", report.Incomplete: "was not checked to the end",
	}[j.Verdict]; why != "" && (j.Verdict != report.Incomplete || !save.AcceptIncomplete) {
		return nil, &Error{Code: Rejected, Message: "nothing was saved: " + j.Name + " " + why, Judgement: j}
	}
	if j.Checks, err = v.Review(ctx, j, save.Options); err != nil {
		return nil, err
	} else if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	// The gate may take long, so it runs outside the lock.
	return j, v.locked(func() error {
		writes, err := v.writes(j, save)
		if err != nil {
			return err
		}
		return v.commit(writes, func() error { return v.unchanged(j.sources) })
	})
}

// unchanged holds the changed files, and some more, against the disk.
func (v *View) unchanged(paths []string) error {
	for _, file := range v.Changes() {
		paths = append(paths, file.Name)
	}
	for _, path := range slices.Backward(paths) {
		before, err := v.Saved(path)
		if err != nil {
			return err
		}
		current, err := v.onDisk(before.Name)
		if err != nil {
			return err
		} else if err := current.Expect(before.Version); err != nil {
			return err
		}
	}
	return nil
}

// writes are ordered so that, at any point, a flow that has changed is disabled and has its old text in its history.
func (v *View) writes(j *Judgement, save Save) (writes []write, err error) {
	if err := v.unchanged(j.sources); err != nil {
		return nil, err
	}
	var flows []write
	for _, file := range v.Changes() {
		if before := v.saved[file.Name]; before != file {
			revision := Revision{
				Time: now(), Why: save.Why, Text: []byte(file.Text), Checks: j.Checks, Unchecked: j.unfinished[file.Name],
			}
			record, err := v.recordRevision(before, revision)
			if err = errors.Join(err, v.checkWritable(file.Name)); err != nil {
				return nil, err
			}
			writes = append(writes, record)
			flows = append(flows, write{
				Name: file.Name, Flow: true, Base: before.Version, Version: file.Version, content: []byte(file.Text),
			})
		}
	}
	if len(flows) > 0 {
		enabled, err := v.Enablement()
		if err != nil {
			return nil, err
		} else if enabled.suspend(j.reached) {
			writes = append(writes, enabled.write())
		}
	}
	marks, err := v.markUnchecked(j.unfinished)
	if err != nil {
		return nil, err
	}
	writes = slices.Concat(writes, marks, flows)
	if save.Draft != nil {
		if _, err := v.DraftAt(save.Draft.ID, save.Draft.Version()); err != nil {
			return nil, err
		}
		writes = append(writes, write{Name: draftFile(save.Draft.ID), Remove: true})
	}
	return writes, nil
}

// checkWritable honours a file that is read-only, which a rename would not.
func (w *Workspace) checkWritable(name string) error {
	file, err := w.root.OpenFile(name, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}
