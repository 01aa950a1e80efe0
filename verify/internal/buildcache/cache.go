package buildcache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fgc/fgc/runtime/machine"
)

// The cache is one folder of explorers, each named by all that it was built from. An entry appears by a rename and
// never changes, so runs need no lock. Its modification time is when it was last used.
const (
	cacheVariable = "FGC_CACHE"
	cacheFormat   = "explorers-v1"
	cacheBytes    = 256 << 20
	workPrefix    = ".fgc-build-"

	// An explorer used this lately may be about to start, and a work folder this new may be in use.
	justUsed  = time.Minute
	abandoned = time.Hour
)

// Cached returns the path of the explorer for a schema, if it has been built. It starts no process.
func Cached(schema *machine.Schema) (path string, ok bool) {
	path, err := cachePath(schema)
	return path, err == nil && touch(path)
}

func touch(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	// A cache that cannot be written to is still good to read.
	_ = os.Chtimes(path, time.Time{}, time.Now())
	return true
}

func cacheFolder() (string, error) {
	root := os.Getenv(cacheVariable)
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("finding a folder for the build cache (set %s): %w", cacheVariable, err)
		}
		root = filepath.Join(user, "fgc")
	}
	return filepath.Abs(filepath.Join(root, cacheFormat))
}

func cachePath(schema *machine.Schema) (string, error) {
	if schema.Hash == "" {
		return "", errors.New("a model with no hash cannot be cached")
	}
	goCommand, err := findGo()
	if err != nil {
		return "", err
	}
	folder, err := cacheFolder()
	if err != nil {
		return "", err
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	key := sha256.New()
	// The hash leaves out how the model was lowered, and the files' names, which reports show.
	fmt.Fprintf(key, "%s %s %q %#v %#v %q %#v %#v %#v\n", schema.Hash, nativeLevel(), schema.Model,
		schema.Bounds, schema.Symmetry, schema.NoSymmetry, schema.Scenario, schema.CheckSites, schema.CoveragePoints)
	for _, transition := range schema.Transitions {
		fmt.Fprintf(key, "%q\n", transition.Pos.File)
	}
	if err := errors.Join(identify(key, self), identify(key, goCommand)); err != nil {
		return "", err
	}
	return filepath.Join(folder, fmt.Sprintf("%x%s", key.Sum(nil)[:16], executableSuffix())), nil
}

// buildIDSpan is how far into a Go program its build ID lies at most, whatever the file format.
const buildIDSpan = 32 << 10

// identify writes what tells one build of a program from another, without reading all of it.
func identify(key io.Writer, program string) error {
	file, err := os.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	fmt.Fprintln(key, info.Size(), info.ModTime().UnixNano())
	_, err = io.Copy(key, io.LimitReader(file, buildIDSpan))
	return err
}

// trim removes the explorers used longest ago until the rest fit, and what killed builds left behind.
// Whatever it cannot remove waits for the next build.
func trim(folder string, limit int64) {
	entries, _ := os.ReadDir(folder)
	var explorers []fs.FileInfo
	for _, entry := range entries {
		switch info, err := entry.Info(); {
		case err != nil:
		case info.Mode().IsRegular():
			explorers = append(explorers, info)
		case strings.HasPrefix(info.Name(), workPrefix) && time.Since(info.ModTime()) > abandoned:
			os.RemoveAll(filepath.Join(folder, info.Name()))
		}
	}
	slices.SortFunc(explorers, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range explorers {
		limit -= info.Size()
		if limit < 0 && time.Since(info.ModTime()) > justUsed {
			os.Remove(filepath.Join(folder, info.Name()))
		}
	}
}
