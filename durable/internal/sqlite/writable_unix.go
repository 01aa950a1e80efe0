//go:build unix

package sqlite

import (
	"errors"
	"io/fs"
	"syscall"
)

// isReadOnly reports whether a file or a folder exists, and this process may not write it. It opens nothing, as
// closing a database's file would end the locks that SQLite holds on it.
func isReadOnly(path string) bool {
	const mayWrite = 2
	err := syscall.Access(path, mayWrite)
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}
