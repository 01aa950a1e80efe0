package adoption

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// Log is a project's record. It is only ever appended to, a line in one write, so writers need no lock.
type Log struct {
	Dir  string
	Read load.Reader // of models; nil for the disk
	// Warn is told of each damaged line, which is passed over and left in place.
	Warn func(string)
}

// File is where the record lies in a project.
const File = ".fgc/adoption.jsonl"

func (l Log) path() string { return filepath.Join(l.Dir, filepath.FromSlash(File)) }

// Start opens a task.
func (l Log) Start(title, reason string, models []string) (Task, error) {
	if strings.TrimSpace(title) == "" {
		return Task{}, errors.New("the task needs a description")
	}
	task := Task{
		Version: Version, ID: strings.ToLower(rand.Text()[:8]), Title: title, Reason: reason, Status: InProgress,
		Started: now(), Models: l.addModels(nil, models),
	}
	if err := l.keepBaseline(task); err != nil {
		return Task{}, fmt.Errorf("cannot keep the flows as the task begins: %w", err)
	}
	return task, l.append(task)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (l Log) addModels(known, more []string) []string {
	dir, _ := filepath.Abs(l.Dir)
	for _, path := range more {
		if relative, err := filepath.Rel(dir, path); err == nil {
			path = relative
		}
		path = filepath.ToSlash(filepath.Clean(path))
		if !slices.Contains(known, path) {
			known = append(known, path)
		}
	}
	return known
}

func (l Log) modelPath(model string) string {
	if path := filepath.FromSlash(model); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.Dir, filepath.FromSlash(model))
}

// Ending is what a person or agent says of a task. At most one of Blocked and Skipped gives a reason.
type Ending struct {
	ID                 string // empty for the one task that is in progress
	Models             []string
	Blocked, Skipped   string
	SkippedSteps, Next []string
}

// Finish explores, tests and audits the task's models, compares their checks with those that the task began with, and
// records what that shows. A task may be finished again.
func (l Log) Finish(ctx context.Context, end Ending, options verify.Options) (Task, error) {
	task, err := l.find(end.ID)
	if err != nil {
		return task, err
	}
	task.Models = l.addModels(task.Models, end.Models)
	task.Evidence = nil
	task.Checks = nil
	task.Finished = now()
	task.Why = cmp.Or(end.Blocked, end.Skipped)
	task.SkippedSteps = append(task.SkippedSteps, end.SkippedSteps...)
	task.Next = end.Next
	var examined []string
	switch {
	case end.Blocked != "" && end.Skipped != "":
		return task, errors.New("a task is blocked or skipped, not both")
	case end.Blocked != "":
		task.Status = Blocked
	case end.Skipped != "":
		task.Status = Skipped
	case len(task.Models) == 0:
		return task, errors.New("the task has no model to check; name one, or give a reason for skipping it")
	default:
		for _, model := range task.Models {
			if err := l.examine(ctx, &task, model, options); err != nil {
				return task, err
			}
		}
		examined = task.Models
	}
	if err := l.reviewOthers(ctx, &task, examined, options); err != nil {
		return task, err
	}
	if examined != nil {
		task.Status = task.outcome()
	}
	return task, l.append(task)
}

func (l Log) find(id string) (Task, error) {
	tasks, err := l.read()
	if err != nil {
		return Task{}, err
	}
	tasks = slices.DeleteFunc(tasks, func(t Task) bool { return t.ID != id && (id != "" || t.Status != InProgress) })
	switch {
	case len(tasks) == 1:
		return tasks[0], nil
	case id != "":
		return Task{}, fmt.Errorf("there is no task %q", id)
	case len(tasks) == 0:
		return Task{}, errors.New("no task is in progress")
	default:
		return Task{}, fmt.Errorf("%d tasks are in progress; give the id of the one to finish", len(tasks))
	}
}

// Tasks is the record, oldest first, with stale evidence marked.
func (l Log) Tasks() ([]Task, error) {
	tasks, err := l.read()
	hashes := map[string]string{}
	for _, task := range tasks {
		for i, e := range task.Evidence {
			if _, known := hashes[e.Model]; !known {
				hashes[e.Model] = ""
				if model, problems := load.Model(l.modelPath(e.Model), typecheck.Options{}, l.Read); !problems.HasErrors() {
					hashes[e.Model] = model.Hash()
				}
			}
			task.Evidence[i].Stale = hashes[e.Model] != e.Hash
		}
	}
	return tasks, err
}

func (l Log) read() (tasks []Task, err error) {
	text, err := os.ReadFile(l.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	places := map[string]int{}
	for i, line := range bytes.Split(bytes.TrimPrefix(text, []byte(diag.ByteOrderMark)), []byte("\n")) {
		var task Task
		damage := json.Unmarshal(line, &task)
		switch place, known := places[task.ID]; {
		case len(bytes.TrimSpace(line)) == 0:
		case task.Version > Version:
			return nil, fmt.Errorf("%s:%d is of format %d, which needs a newer fgc", l.path(), i+1, task.Version)
		case damage != nil || task.ID == "":
			l.Warn(fmt.Sprintf("%s:%d is damaged, and is passed over", l.path(), i+1))
		case known:
			tasks[place] = task
		default:
			places[task.ID] = len(tasks)
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}

func (l Log) append(task Task) error {
	line, err := json.Marshal(task)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(l.path()), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(l.path(), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	// A line that an editor or a crash left open must not swallow this one.
	last := []byte("\n")
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		if _, err := file.ReadAt(last, info.Size()-1); err != nil || last[0] != '\n' {
			line = append([]byte("\n"), line...)
		}
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Sync(), file.Close())
}
