//go:build !linux && !darwin && !windows

package stateset

func freeMemory() int64 { return assumedFree }
