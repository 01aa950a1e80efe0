package workspace

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// Draft is unsaved work on one flow, which may be broken.
type Draft struct {
	stored
	ID   string `json:"id"`
	Name string `json:"name"`
	// Base is the version of the flow from which it started, and is empty for a new flow.
	Base    string    `json:"base,omitempty"`
	Text    []byte    `json:"text"`
	Updated time.Time `json:"updated"`
}

// Version is the hash of the draft's own text.
func (d Draft) Version() string { return VersionOf(string(d.Text)) }

const draftFolder = storeFolder + "/drafts"

func draftFile(id string) string { return draftFolder + "/" + id + ".json" }

// CreateDraft stores a text as a draft of a flow.
func (w *Workspace) CreateDraft(base File, text string) (Draft, error) {
	d := Draft{stored{Format}, strings.ToLower(rand.Text()[:8]), base.Name, base.Version, []byte(text), now()}
	if err := checkSize(d.Name, d.Text); err != nil {
		return d, err
	}
	return d, w.locked(func() error { return w.put(writeRecord(draftFile(d.ID), d)) })
}

func isID(text string) bool {
	return text != "" && len(text) <= 64 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// Draft reads a draft.
func (w *Workspace) Draft(id string) (d Draft, err error) {
	found := false
	if isID(id) {
		found, err = w.load(draftFile(id), &d)
	}
	d.ID = id
	if err == nil && !found {
		err = Errorf(NotFound, "there is no draft %q", id)
	}
	return d, err
}

// DraftAt reads a draft, which must have a version.
func (w *Workspace) DraftAt(id, version string) (Draft, error) {
	d, err := w.Draft(id)
	if err != nil {
		return d, err
	}
	return d, File{"draft " + id, d.Version(), string(d.Text)}.Expect(version)
}

// Drafts lists the drafts, newest first. With an error it still has those that could be read.
func (w *Workspace) Drafts() (drafts []Draft, damage error) {
	entries, err := fs.ReadDir(w.root.FS(), draftFolder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if id := strings.TrimSuffix(entry.Name(), ".json"); isID(id) {
			d := Draft{}
			if found, err := w.load(draftFile(id), &d); err != nil {
				damage = errors.Join(damage, err)
			} else if d.ID = id; found {
				drafts = append(drafts, d)
			}
		}
	}
	slices.SortFunc(drafts, func(a, b Draft) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID)) })
	return drafts, damage
}

// UpdateDraft gives a draft a text, and a base unless that is nil, if it still has the version.
func (w *Workspace) UpdateDraft(id, version, text string, base *string) (d Draft, err error) {
	err = w.locked(func() error {
		if d, err = w.DraftAt(id, version); err != nil {
			return err
		}
		d.Text, d.Updated = []byte(text), now()
		if base != nil {
			d.Base = *base
		}
		if err := checkSize(d.Name, d.Text); err != nil {
			return err
		}
		return w.put(writeRecord(draftFile(id), d))
	})
	return d, err
}

// DeleteDraft deletes a draft, if it still has the version.
func (w *Workspace) DeleteDraft(id, version string) error {
	return w.locked(func() error {
		if _, err := w.DraftAt(id, version); err != nil {
			return err
		}
		return w.put(write{Name: draftFile(id), Remove: true})
	})
}
