package annotate

import (
	"os"
	"path/filepath"

	"github.com/fgc/fgc/load"
)

// repositoryPaths remembers the paths of files within their repository.
type repositoryPaths map[string]string

// of is a file's path from the root of the repository that fgc runs in, or else of the file's own, or else from the
// current folder. A file that lies under none of them has its absolute path.
func (known repositoryPaths) of(file string) string {
	if known[file] == "" {
		known[file] = fromRoot(load.Identity(file))
	}
	return known[file]
}

func fromRoot(file string) string {
	here := load.Identity(".")
	for _, root := range []string{repositoryOf(here), repositoryOf(filepath.Dir(file)), here} {
		relative, err := filepath.Rel(root, file)
		if err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return file
}

// repositoryOf is the nearest folder, from this one up, that has a .git, or "".
func repositoryOf(folder string) string {
	for {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return ""
		}
		folder = parent
	}
}
