package stateset

import (
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// freeMemory is how many more bytes this process can use.
func freeMemory() int64 {
	root := os.DirFS("/")
	free := freeIn(root)
	// The Go runtime dies if it cannot map more, so a limit on address space counts too.
	for resource, key := range map[int]string{syscall.RLIMIT_AS: "VmSize:", syscall.RLIMIT_DATA: "VmData:"} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			kilobytes, _ := readNumber(root, "proc/self/status", key)
			free = min(free, int64(limit.Cur)-kilobytes<<10)
		}
	}
	return max(0, free)
}

// cgroupFiles names what one version of cgroups says about memory.
type cgroupFiles struct {
	mount, usage, cache string
	limits              []string
}

var (
	cgroupV1 = cgroupFiles{"sys/fs/cgroup/memory", "memory.usage_in_bytes", "total_inactive_file", []string{"memory.limit_in_bytes"}}
	// Past memory.high the kernel does not kill a process, but slows it almost to a halt.
	cgroupV2 = cgroupFiles{"sys/fs/cgroup", "memory.current", "inactive_file", []string{"memory.max", "memory.high"}}
)

// freeIn is the least of what the machine has available and what each enclosing cgroup has left.
func freeIn(root fs.FS) int64 {
	free := int64(assumedFree)
	if kilobytes, ok := readNumber(root, "proc/meminfo", "MemAvailable:"); ok {
		free = kilobytes << 10
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		// A line is ID:CONTROLLERS:PATH, and names no controllers in version 2.
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		switch {
		case len(parts) < 3:
		case parts[1] == "":
			free = min(free, cgroupV2.left(root, parts[2]))
		case slices.Contains(strings.Split(parts[1], ","), "memory"):
			free = min(free, cgroupV1.left(root, parts[2]))
		}
	}
	return free
}

// left is the least that a group or any of its ancestors has left. Cached files that can be dropped count as free.
func (c cgroupFiles) left(root fs.FS, group string) int64 {
	left := int64(math.MaxInt64)
	for group = path.Join("/", group); ; group = path.Dir(group) {
		folder := path.Join(c.mount, group)
		for _, name := range c.limits {
			limit, ok := readNumber(root, path.Join(folder, name), "")
			if !ok {
				continue
			}
			usage, _ := readNumber(root, path.Join(folder, c.usage), "")
			cache, _ := readNumber(root, path.Join(folder, "memory.stat"), c.cache)
			left = min(left, limit-max(0, usage-cache))
		}
		if group == "/" {
			return left
		}
	}
}

// readNumber reads the number after the word key in a file, or with no key its first word.
func readNumber(root fs.FS, name, key string) (int64, bool) {
	text, _ := fs.ReadFile(root, name)
	words := append([]string{""}, strings.Fields(string(text))...)
	at := slices.Index(words, key) + 1
	if at == 0 || at == len(words) {
		return 0, false
	}
	number, err := strconv.ParseInt(words[at], 10, 64)
	return number, err == nil
}
