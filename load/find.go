package load

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// Find lists the wanted files under a folder, in the order of their names. It leaves out hidden folders and
// node_modules. It goes on past a folder that it cannot read, which the error names.
func Find(folder string, wanted func(path string) bool) (paths []string, unread error) {
	// With the separator, a folder that is a symbolic link is followed.
	root := folder + string(filepath.Separator)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			unread = errors.Join(unread, err)
		case entry.IsDir() && path != root && (entry.Name() == "node_modules" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !entry.IsDir() && wanted(path):
			paths = append(paths, path)
		}
		return nil
	})
	return paths, unread
}
