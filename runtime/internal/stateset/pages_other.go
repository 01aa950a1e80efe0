//go:build !linux && !darwin

package stateset

const canMap = false

func mapPages(int) (mapping, bytes []byte) { return nil, nil }
func unmapPages([]byte)                    {}
