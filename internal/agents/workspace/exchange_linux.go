package workspace

import (
	"os"

	"golang.org/x/sys/unix"
)

// exchangeAtomically swaps two files of a folder.
func exchangeAtomically(folder *os.File, a, b string) error {
	fd := int(folder.Fd())
	return unix.Renameat2(fd, a, fd, b, unix.RENAME_EXCHANGE)
}
