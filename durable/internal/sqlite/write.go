package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/fgc/fgc/durable"
)

// Writing uses group commit. A transaction costs one flush of the disk, whatever it holds, so updates queue, and whoever
// gets the connection next writes all that are waiting in one transaction.
//
// Concurrency control is optimistic. Each update is first computed from the caller's own copy of the instance, outside
// the transaction. Only if that copy proves old is it computed again inside, where it cannot be overtaken.

// Commit is what one event changes.
type Commit struct {
	Snapshot Snapshot
	Records  []durable.Record
	Runs     []durable.Run
	At       time.Time
	// Request is set if the event is a start or a signal that has a request key.
	Request Request
	// Signal is the Seq of the entry that records the event, if that is a signal.
	Signal int
	// Retried is set if the event retries a run. The new run takes over its request key.
	Retried string
	// Model is the id of the source that the instance is on afterwards.
	Model string
}

// Request ties a run or a signal to the key under which it was asked for, and to a digest of what was asked.
type Request struct{ Key, Digest string }

// ErrRequested means that a run or a signal with the request key exists.
var ErrRequested = errors.New("the request key is taken")

// update is a call of Update that waits in the queue. Its commit and err are what change gave for its instance, and
// done is closed when its transaction has ended.
type update struct {
	instance *Instance
	change   func(*Instance) (*Commit, error)
	commit   *Commit
	err      error
	done     chan struct{}
}

// writer is the one connection that writes, and the queue for it.
type writer struct {
	turn       chan struct{} // holds a token while the connection is in use
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	queueing   sync.Mutex
	queue      []*update
}

func (w *writer) openWriter(db *sql.DB) (err error) {
	w.turn = make(chan struct{}, 1)
	w.statements = map[string]*sql.Stmt{}
	w.conn, err = db.Conn(context.Background())
	return err
}

func (w *writer) closeWriter() {
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	for _, statement := range w.statements {
		statement.Close()
	}
	w.conn.Close()
}

// prepared returns a statement, which it prepares on first use.
func (w *writer) prepared(query string) (*sql.Stmt, error) {
	if statement := w.statements[query]; statement != nil {
		return statement, nil
	}
	statement, err := w.conn.PrepareContext(context.Background(), query)
	if err == nil {
		w.statements[query] = statement
	}
	return statement, err
}

// exec runs a statement, and reports whether it changed a row.
func (w *writer) exec(query string, args ...any) (result sql.Result, changed bool, err error) {
	statement, err := w.prepared(query)
	if err != nil {
		return nil, false, err
	}
	result, err = statement.Exec(args...)
	if err != nil {
		return nil, false, err
	}
	rows, err := result.RowsAffected()
	return result, rows > 0, err
}

func (w *writer) do(query string, args ...any) error {
	_, _, err := w.exec(query, args...)
	return err
}

// Update commits what change makes of an instance. It calls change again if the instance given is out of date, and
// an error of change stands only for the latest. It returns the latest instance that it knows, also with an error.
func (s *Store) Update(instance *Instance, change func(*Instance) (*Commit, error)) (*Instance, error) {
	u := &update{instance: instance, change: change, done: make(chan struct{})}
	u.commit, u.err = change(instance)
	s.queueing.Lock()
	s.queue = append(s.queue, u)
	s.queueing.Unlock()
	select {
	case <-u.done:
	case s.turn <- struct{}{}:
		s.flush(u)
		<-s.turn
	}
	return u.instance, u.err
}

// flush writes the queue in one transaction, unless the previous holder of the turn has written own already.
func (s *Store) flush(own *update) {
	select {
	case <-own.done:
		return
	default:
	}
	s.queueing.Lock()
	batch := s.queue
	s.queue = nil
	s.queueing.Unlock()
	written := make([]*Instance, len(batch))
	err := s.do("BEGIN IMMEDIATE")
	for i := 0; i < len(batch) && err == nil; i++ {
		written[i], err = s.write(batch[i])
	}
	if err == nil {
		err = s.do("COMMIT")
	}
	if err != nil {
		_ = s.do("ROLLBACK") // SQLite may have done so itself
	}
	for i, u := range batch {
		if err != nil {
			u.err = s.explain(err)
		} else if written[i] != nil {
			u.instance = written[i]
		}
		close(u.done)
	}
}

// write returns the instance as it will be. Its error ends the whole transaction. An error that concerns only this
// update is put in u.err instead.
func (s *Store) write(u *update) (*Instance, error) {
	if u.err == nil {
		next, err := s.writeCommit(u)
		if next != nil || err != nil || u.err != nil {
			return next, err
		}
	}
	if !s.redo(u) {
		return nil, nil
	}
	next, err := s.writeCommit(u)
	if next == nil && err == nil && u.err == nil {
		u.err = s.explain(damage("instance " + u.instance.Name + " has gone"))
	}
	return next, err
}

// redo works an update out from the latest instance, and reports whether that gives something to commit.
func (s *Store) redo(u *update) bool {
	latest, err := readInstance(s.conn, u.instance.Name)
	switch {
	case errors.Is(err, ErrNotFound):
	case err != nil:
		u.err = s.explain(err)
	case latest.Seq != u.instance.Seq:
		u.instance = latest
		u.commit, u.err = u.change(latest)
	}
	return u.err == nil
}
