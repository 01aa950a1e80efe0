package stateset

import (
	"syscall"
	"unsafe"
)

// freeMemory is how many more bytes this process can use.
func freeMemory() int64 {
	var status struct { // MEMORYSTATUSEX
		length, load              uint32
		physical, freePhysical    uint64
		committable, freeToCommit uint64
		_                         [3]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	query := syscall.NewLazyDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return assumedFree
	}
	// Blocks live on the Go heap here, where an outgrown table lingers until the next collection.
	return int64(min(status.freePhysical, status.freeToCommit) / 3 * 2)
}
