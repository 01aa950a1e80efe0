//go:build (!amd64 && !arm64) || purego

package stateset

func prefetch([]uintptr)                                {}
func prefetchScaled([]uint64, uint64, uintptr, uintptr) {}
