package batch

import (
	"sync"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/load"
)

// fileCache reads and parses each file once, however many models import it and however many settings they have.
// That is quicker, and a pipe would be empty the second time.
type fileCache struct{ contents, trees sync.Map }

func (c *fileCache) read(path string) ([]byte, error) {
	return once(&c.contents, path, func() ([]byte, error) { return load.Disk(path) })
}

func (c *fileCache) parse(path, text string) (*ast.File, diag.List) {
	return once(&c.trees, path, func() (*ast.File, diag.List) { return load.Parser(nil).File(path, text) })
}

// once returns what the first compute for a key returned.
func once[A, B any](known *sync.Map, key string, compute func() (A, B)) (A, B) {
	first, _ := known.LoadOrStore(key, sync.OnceValues(compute))
	return first.(func() (A, B))()
}
