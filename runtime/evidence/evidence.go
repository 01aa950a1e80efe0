// Package evidence stores the result of holding real code against a model, for `fgc audit`.
package evidence

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// Version is the format of a stored result.
const Version = 1

// Variable names the environment variable that holds the folder in which results are left.
const Variable = "FGC_EVIDENCE"

// The kinds of evidence.
const (
	Conformance = "conformance"
	Inventory   = "inventory"
)

// Evidence is one result. It counts only while the model has that Hash.
type Evidence struct {
	Format  int          `json:"fgc_evidence"`
	Kind    string       `json:"kind"`
	Model   string       `json:"model"`
	Hash    string       `json:"hash"`
	Passed  bool         `json:"passed"`
	Summary string       `json:"summary"`
	Gaps    []report.Gap `json:"gaps,omitempty"`
}

// Leave stores a result in the folder that Variable names, if it is set. It replaces the last result with the same
// model, kind and source in the working folder.
func (e Evidence) Leave(source string) error {
	folder := os.Getenv(Variable)
	if folder == "" {
		return nil
	}
	// Each package's tests run in its own folder, so a relative path would scatter the results.
	if !filepath.IsAbs(folder) {
		return fmt.Errorf("%s must be an absolute path, and is %q", Variable, folder)
	}
	if err := e.write(folder, source); err != nil {
		return fmt.Errorf("leaving evidence: %w", err)
	}
	return nil
}

func (e Evidence) write(folder, source string) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	origin := sha256.Sum256([]byte(here + "\n" + source))
	name := fmt.Sprintf("%s-%s-%x.json", e.Model, e.Kind, origin[:6])
	e.Format = Version
	text, _ := json.MarshalIndent(e, "", "  ") // Plain data always encodes.
	return os.WriteFile(filepath.Join(folder, name), append(text, '\n'), 0o666)
}

// ErrNone is what Read wraps when the folder has nothing about the model.
var ErrNone = errors.New("no evidence")

// Read returns the results about a model, of whatever version, among the .json files in a folder.
func Read(folder, model string) (all []Evidence, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("reading evidence: %w", err)
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		e, err := readFile(path)
		if err != nil {
			return nil, fmt.Errorf("%s is not evidence that this fgc can read: %w", path, err)
		}
		if e.Model == model {
			all = append(all, e)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has %w about %s; set %s to it, then run `go test -count=1` or `fgc inventory`",
			folder, ErrNone, model, Variable)
	}
	return all, nil
}

func readFile(path string) (e Evidence, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return e, err
	}
	if err := machine.CheckEncoding(text); err != nil {
		return e, err
	}
	plain := machine.PlainText(string(text))
	if err := json.Unmarshal([]byte(plain), &e); err != nil {
		return e, err
	}
	if e.Format != Version {
		return e, fmt.Errorf("its format is %d, not %d", e.Format, Version)
	}
	return e, nil
}
