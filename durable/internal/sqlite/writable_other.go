//go:build !unix

package sqlite

import "os"

// isReadOnly reports whether a file exists, and is marked read-only.
func isReadOnly(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Mode()&0o200 == 0
}
