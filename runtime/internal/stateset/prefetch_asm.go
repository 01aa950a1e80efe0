//go:build (amd64 || arm64) && !purego

package stateset

// prefetch starts to load the cache line at each address. An address need not be valid.
//
//go:noescape
func prefetch(addresses []uintptr)

// prefetchScaled does so at base + size*floor(hash*count/2^64) for each hash.
//
//go:noescape
func prefetchScaled(hashes []uint64, count uint64, size, base uintptr)
