package compare

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/fgc/fgc/load"
)

// Revision is a git commit whose files can be read. It is for one goroutine.
type Revision struct {
	name, top, commit string
	// files are the commit's paths from top, with forward slashes.
	files    []string
	catFile  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// nearestFolder splits a path into its longest start that is a folder, with links resolved, and the rest.
func nearestFolder(path string) (folder, rest string) {
	folder, _ = filepath.Abs(path)
	for !isFolder(folder) && filepath.Dir(folder) != folder {
		rest = filepath.Join(filepath.Base(folder), rest)
		folder = filepath.Dir(folder)
	}
	return load.Identity(folder), rest
}

// OpenRevision opens a revision of the repository that a path lies in.
func OpenRevision(name, path string) (*Revision, error) {
	if name == "" || strings.HasPrefix(name, "-") {
		return nil, fmt.Errorf("%q is no revision", name)
	}
	dir, _ := nearestFolder(path)
	top, err := git(dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("cannot find the git repository of %s: %w", path, err)
	}
	r := &Revision{name: name, top: load.Identity(top)}
	// The name is resolved alone first, since a suffix would become part of a form such as :/text.
	object, err := git(r.top, "rev-parse", "--verify", "--quiet", name)
	if err == nil {
		r.commit, err = git(r.top, "rev-parse", "--verify", "--quiet", object+"^{commit}")
	}
	if err != nil || strings.HasPrefix(r.commit, "^") {
		return nil, fmt.Errorf("the revision %q is no commit of the repository %s; a shallow clone may need to fetch it", name, r.top)
	}
	listing, err := git(r.top, "ls-tree", "-r", "-z", "--name-only", r.commit)
	if err != nil {
		return nil, fmt.Errorf("cannot list the revision %q: %w", name, err)
	}
	r.files = strings.FieldsFunc(listing, func(c rune) bool { return c == 0 })
	return r, r.start()
}

func (r *Revision) start() (err error) {
	r.catFile = exec.Command("git", "cat-file", "--batch", "--follow-symlinks")
	r.catFile.Dir = r.top
	if r.requests, err = r.catFile.StdinPipe(); err != nil {
		return err
	}
	replies, err := r.catFile.StdoutPipe()
	if err != nil {
		return err
	}
	r.replies = bufio.NewReader(replies)
	return r.catFile.Start()
}

// Close ends the process that reads the files.
func (r *Revision) Close() error { return errors.Join(r.requests.Close(), r.catFile.Wait()) }

// nameOf is a path on the disk as git names it, and says whether it is in the repository.
func (r *Revision) nameOf(path string) (name string, inside bool) {
	name, err := filepath.Rel(r.top, filepath.Join(nearestFolder(path)))
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// read gives a file as it was. One outside the repository has no history, and is read as it is.
func (r *Revision) read(path string) ([]byte, error) {
	name, inside := r.nameOf(path)
	if !inside {
		return load.Disk(path)
	}
	if strings.ContainsAny(name, "\r\n") {
		return nil, errors.New("its name has a line end")
	}
	if _, err := fmt.Fprintf(r.requests, "%s:%s\n", r.commit, name); err != nil {
		return nil, err
	}
	// A reply is "NAME missing", or a line that ends in a size, and then that many bytes and a line end.
	header, err := r.replies.ReadString('\n')
	if err != nil {
		return nil, err
	}
	words := strings.Fields(header)
	size, err := strconv.ParseInt(words[len(words)-1], 10, 64)
	if err != nil {
		return nil, fmt.Errorf("at %s: %w", r.name, fs.ErrNotExist)
	}
	content := make([]byte, min(size, load.MaxBytes+1))
	if _, err := io.ReadFull(r.replies, content); err != nil {
		return nil, err
	}
	if _, err := io.CopyN(io.Discard, r.replies, size+1-int64(len(content))); err != nil {
		return nil, err
	}
	if words[1] != "blob" {
		return nil, fmt.Errorf("at %s it is no file of the repository", r.name)
	}
	return content, nil
}

// models lists the models that were at or under a path.
func (r *Revision) models(path string) (paths []string) {
	scope, _ := r.nameOf(path)
	for _, name := range r.files {
		if name == scope && !isFolder(path) {
			return []string{path}
		}
		rest, under := strings.CutPrefix(name, scope+"/")
		file := filepath.Join(path, rest)
		if (under || scope == ".") && !isPassedOver(rest) && isModel(file, r.read) {
			paths = append(paths, file)
		}
	}
	return paths
}

// isPassedOver reports whether load.Find would leave a name out.
func isPassedOver(name string) bool {
	return strings.Contains("/"+name, "/.") || strings.Contains("/"+name, "/node_modules/")
}

// Pairs pairs the models at or under some paths with those of the revision. A bad path does not stop the others.
func (r *Revision) Pairs(paths []string) ([]Pair, error) {
	before := tree{read: r.read}
	after := tree{read: load.Disk}
	var bad error
	for _, path := range paths {
		if _, inside := r.nameOf(path); !inside {
			bad = errors.Join(bad, fmt.Errorf("%s is outside the repository %s", path, r.top))
			continue
		}
		then := r.models(path)
		now, err := modelsOnDisk(path)
		if len(then) > 0 && errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err == nil && len(then)+len(now) == 0 {
			err = fmt.Errorf("the folder %s has no model, and had none at %s", path, r.name)
		}
		bad = errors.Join(bad, err)
		before.add(then, r.nameKey)
		after.add(now, r.nameKey)
	}
	// A model may have been moved here from outside the paths.
	for _, name := range r.files {
		path := filepath.Join(r.top, name)
		if !isModelName(name) || isPassedOver(name) || before.paths[name] != "" {
			continue
		}
		if _, err := os.Lstat(path); err != nil {
			before.elsewhere = append(before.elsewhere, path)
		}
	}
	return pairTrees(before, after), bad
}

func (r *Revision) nameKey(path string) string {
	name, _ := r.nameOf(path)
	return name
}
