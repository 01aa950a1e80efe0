package stateset

import (
	"encoding/binary"
	"unsafe"
)

const cacheLine = 64

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// aligned is the first size bytes of buffer that start at a multiple of to.
func aligned(buffer []byte, to, size int) []byte {
	skip := int(-uintptr(start(buffer)) & uintptr(to-1))
	return buffer[skip : skip+size : skip+size]
}

func start[T any](buffer []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(buffer)) }

// The loads and stores below compile to one instruction, with no bounds check, at any alignment.

func load64(p unsafe.Pointer) uint64     { return binary.LittleEndian.Uint64((*[8]byte)(p)[:]) }
func load32(p unsafe.Pointer) uint64     { return uint64(binary.LittleEndian.Uint32((*[4]byte)(p)[:])) }
func store64(p unsafe.Pointer, x uint64) { binary.LittleEndian.PutUint64((*[8]byte)(p)[:], x) }
func store32(p unsafe.Pointer, x uint64) { binary.LittleEndian.PutUint32((*[4]byte)(p)[:], uint32(x)) }
