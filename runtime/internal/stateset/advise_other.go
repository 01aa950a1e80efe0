//go:build !linux

package stateset

const canDrop = false

func adviseHuge([]byte) {}
func dropPages([]byte)  {}
