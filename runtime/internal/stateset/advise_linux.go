package stateset

import "syscall"

const canDrop = true

// Both are advice: a kernel that refuses it gives the same results.

func adviseHuge(bytes []byte) { _ = syscall.Madvise(bytes, syscall.MADV_HUGEPAGE) }
func dropPages(bytes []byte)  { _ = syscall.Madvise(bytes, syscall.MADV_DONTNEED) }
