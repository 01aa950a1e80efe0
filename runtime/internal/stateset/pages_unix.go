//go:build linux || darwin

package stateset

import "syscall"

const canMap = true

// mapPages returns a mapping and the size bytes to use within it, or nil if the system refuses.
func mapPages(size int) (mapping, bytes []byte) {
	const access = syscall.PROT_READ | syscall.PROT_WRITE
	// The extra huge page lets the block start on a boundary.
	mapping, err := syscall.Mmap(-1, 0, size+hugePage, access, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return nil, nil
	}
	bytes = aligned(mapping, hugePage, size)
	adviseHuge(bytes)
	return mapping, bytes
}

func unmapPages(mapping []byte) { _ = syscall.Munmap(mapping) } // It fails only for what was never mapped.
