package sqlite

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

const leaseFolder = "leases"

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
	lease := &Lease{Name: rand.Text()}
	lease.lock = flock.New(s.leasePath(lease.Name))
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

func (s *Store) leasePath(name string) string {
	return filepath.Join(s.dir, leaseFolder, filepath.Base(name))
}

// Alive reports whether a lease is held. In doubt it is, as the other answer can repeat a call.
func (s *Store) Alive(name string) bool {
	if name == "" {
		return false
	}
	probe := flock.New(s.leasePath(name), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	probe.Close()
	if free {
		os.Remove(probe.Path())
	}
	return !free && !errors.Is(err, os.ErrNotExist)
}
