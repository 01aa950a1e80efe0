package workspace

import "fmt"

// Code names a kind of refusal, for a program to tell apart.
type Code string

// The codes.
const (
	BadRequest       Code = "bad_request"
	NotFound         Code = "not_found"
	OutsideWorkspace Code = "outside_workspace"
	AlreadyExists    Code = "already_exists"
	VersionConflict  Code = "version_conflict"
	Rejected         Code = "rejected"
	Disabled         Code = "disabled"
	BadStore         Code = "bad_store"
)

// Error is a refusal. Nothing was changed.
type Error struct {
	Code    Code
	Message string
	// Current is the file or draft as it is now, after a conflict.
	Current *File
	// Judgement is why the gate rejected a change.
	Judgement *Judgement
	cause     error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.cause }

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Expect refuses a file that no longer has the version from which a change started. An empty base stands for no file.
func (f File) Expect(base string) error {
	var err *Error
	switch {
	case f.Version == base:
		return nil
	case base == "":
		err = Errorf(AlreadyExists, "%s already exists", f.Name)
	case f.Version == "":
		err = Errorf(VersionConflict, "%s has been deleted since version %s", f.Name, base)
	default:
		err = Errorf(VersionConflict, "%s is at version %s, not %s; make the change again on the current text",
			f.Name, f.Version, base)
	}
	err.Current = &f
	return err
}
