package sqlite

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const (
	leaseFolder = "leases"
	// folderLockFile, among the leases, is held by whoever prepares the store, and shared by those who make a lease.
	folderLockFile = "open"
)

func (s *Store) folderLock() *flock.Flock {
	return flock.New(filepath.Join(s.dir, leaseFolder, folderLockFile))
}

// sweepLeases removes the files of leases that have ended, as a killed process leaves them. The caller holds the
// folder's lock, or a lease could be removed between the making of its file and its locking.
//
// The lease of a call's processes, whose name has a hyphen, is made without that lock. It is left for whoever takes
// up the call.
func (s *Store) sweepLeases() {
	files, _ := os.ReadDir(filepath.Join(s.dir, leaseFolder)) // What is missed now is removed another time.
	for _, file := range files {
		if file.Name() != folderLockFile && !strings.Contains(file.Name(), "-") {
			s.Alive(file.Name())
		}
	}
}

// Lease shows that whoever makes a call is alive. It is a locked file, which the system unlocks when its process
// dies. A timeout would take a slow call for a dead one, and repeat it.
type Lease struct {
	Name string
	lock *flock.Flock
}

type leasePool struct {
	sync.Mutex
	idle []*Lease
}

// Lease takes a lease that no run names.
func (s *Store) Lease() (*Lease, error) {
	s.leases.Lock()
	defer s.leases.Unlock()
	if last := len(s.leases.idle) - 1; last >= 0 {
		lease := s.leases.idle[last]
		s.leases.idle = s.leases.idle[:last]
		return lease, nil
	}
	if s.readOnly {
		return nil, s.explain(errReadOnly)
	}
	folder := s.folderLock()
	if err := folder.RLock(); err != nil {
		return nil, fmt.Errorf("cannot lock a file in the store: %w", err)
	}
	defer folder.Close()
	lease := &Lease{Name: rand.Text()}
	lease.lock = flock.New(s.LeasePath(lease.Name))
	if err := lease.lock.Lock(); err != nil {
		return nil, fmt.Errorf("cannot lock a file in the store: %w", err)
	}
	return lease, nil
}

// Return keeps a lease for another use. No run may name it.
func (s *Store) Return(lease *Lease) {
	s.leases.Lock()
	defer s.leases.Unlock()
	s.leases.idle = append(s.leases.idle, lease)
}

// Abandon ends a lease, so that the runs which name it count as interrupted.
func (l *Lease) Abandon() {
	l.lock.Close()
	os.Remove(l.lock.Path())
}

func (p *leasePool) close() {
	p.Lock()
	defer p.Unlock()
	for _, lease := range p.idle {
		lease.Abandon()
	}
	p.idle = nil
}

// LeasePath is the file of the lease with a name.
func (s *Store) LeasePath(name string) string {
	return filepath.Join(s.dir, leaseFolder, filepath.Base(name))
}

// Alive reports whether a lease is held. In doubt it is, as the other answer can repeat a call.
// It removes the file of one that has ended.
func (s *Store) Alive(name string) bool {
	if name == "" {
		return false
	}
	probe := flock.New(s.LeasePath(name), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	probe.Close()
	if free && !s.readOnly {
		os.Remove(probe.Path())
	}
	return !free && !errors.Is(err, os.ErrNotExist)
}
