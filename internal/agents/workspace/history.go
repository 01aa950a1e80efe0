package workspace

import (
	"bytes"
	"slices"
	"time"

	"github.com/fgc/fgc/internal/assess/compare"
)

// MaxRevisions is how many revisions of each flow are kept.
const MaxRevisions = 20

// Revision is a text that a flow has had. Text is bytes, so that one in any encoding comes back as it was.
type Revision struct {
	Time time.Time `json:"time"`
	Why  string    `json:"why"`
	Text []byte    `json:"text"`
	// Checks is what the save did to the checks, and Unchecked says that its own check did not finish.
	Checks    *compare.Summary `json:"checks,omitempty"`
	Unchecked bool             `json:"unchecked,omitempty"`
}

// Version is the version that the flow had.
func (r Revision) Version() string { return VersionOf(string(r.Text)) }

type history struct {
	stored
	Name      string     `json:"name"`
	Revisions []Revision `json:"revisions"`
}

func historyFile(name string) string { return storeFolder + "/history/" + VersionOf(name) + ".json" }

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// History lists a flow's revisions, newest first. The first is the current text, even if an editor wrote that.
func (w *Workspace) History(current File) ([]Revision, error) {
	var h history
	if _, err := w.load(historyFile(current.Name), &h); err != nil {
		return nil, err
	}
	// An editor that had the flow open during the last save has written to the file which that save replaced.
	replaced := replacedFile(current.Name)
	if text, err := w.root.ReadFile(replaced); err == nil && string(text) != current.Text {
		known := slices.ContainsFunc(h.Revisions, func(r Revision) bool { return bytes.Equal(r.Text, text) })
		if !known {
			late := Revision{Time: w.modified(replaced), Why: "written outside fgc, during a save", Text: text}
			h.Revisions = slices.Insert(h.Revisions, min(1, len(h.Revisions)), late)
		}
	}
	if current.Version != "" && (len(h.Revisions) == 0 || h.Revisions[0].Version() != current.Version) {
		found := Revision{Time: w.modified(current.Name), Why: "written outside fgc", Text: []byte(current.Text)}
		h.Revisions = slices.Insert(h.Revisions, 0, found)
	}
	return h.Revisions[:min(len(h.Revisions), MaxRevisions)], nil
}

// modified is when a file was last written, or zero.
func (w *Workspace) modified(name string) time.Time {
	info, err := w.root.Stat(name)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().UTC().Truncate(time.Second)
}

// Revision finds the text of a version in a flow's history.
func (w *Workspace) Revision(current File, version string) (File, error) {
	revisions, err := w.History(current)
	for _, r := range revisions {
		if r.Version() == version {
			return newFile(current.Name, string(r.Text)), nil
		}
	}
	if err == nil {
		err = Errorf(NotFound, "%s has no revision %q among its last %d", current.Name, version, MaxRevisions)
	}
	return File{}, err
}

// recordRevision keeps both texts, so that neither a save nor an editor that later writes over it loses the other's work.
func (w *Workspace) recordRevision(before File, after Revision) (write, error) {
	revisions, err := w.History(before)
	revisions = slices.Insert(revisions, 0, after)
	kept := revisions[:min(len(revisions), MaxRevisions)]
	return writeRecord(historyFile(before.Name), history{stored{Format}, before.Name, kept}), err
}
