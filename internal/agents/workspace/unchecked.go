package workspace

import "maps"

const uncheckedFile = storeFolder + "/unchecked.json"

// unchecked marks the flows that a save reached and did not check to the end. An edit outside fgc leaves the mark.
type unchecked struct {
	stored
	Flows map[string]bool `json:"flows"`
}

// Unchecked is the set of flows that were saved with an unfinished check, and have not passed one since.
func (w *Workspace) Unchecked() (map[string]bool, error) {
	var u unchecked
	_, err := w.load(uncheckedFile, &u)
	return u.Flows, err
}

// markUnchecked sets or clears the marks of some flows. There is no write if that changes nothing.
func (w *Workspace) markUnchecked(marks map[string]bool) ([]write, error) {
	before, err := w.Unchecked()
	after := map[string]bool{}
	maps.Copy(after, before)
	maps.Copy(after, marks)
	maps.DeleteFunc(after, func(_ string, marked bool) bool { return !marked })
	if err != nil || maps.Equal(before, after) {
		return nil, err
	}
	return []write{writeRecord(uncheckedFile, unchecked{stored{Format}, after})}, nil
}
