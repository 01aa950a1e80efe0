// Command durable measures fgc's executor beside DBOS, both on SQLite, and prints Markdown tables.
//
// Hosts take turns, and each figure is the median of its turns, so that a disk whose speed drifts treats all alike.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
)

const stepsPerRun = 10

var (
	root    = flag.String("dir", ".", "make the stores under this `folder`, which should be on the disk to be measured")
	turn    = flag.Duration("turn", 500*time.Millisecond, "how long a host runs at a time")
	turns   = flag.Int("turns", 5, "how many turns each host gets")
	stored  = flag.Int("stored", 100_000, "how many runs the large store holds")
	only    = flag.String("only", "", "measure only `one` of input, peer, length, size and pushes")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this `file`")
)

func main() {
	flag.Parse()
	if *profile != "" {
		must(0, pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	*root = must(os.MkdirTemp(*root, "stores"))
	defer os.RemoveAll(*root)
	for _, part := range []struct {
		name    string
		measure func()
	}{
		{"input", withALargeInput}, {"peer", besideDBOS}, {"length", alongARun}, {"size", asTheStoreGrows},
		{"pushes", asAnArrayGrows},
	} {
		if *only == "" || *only == part.name {
			part.measure()
			fmt.Println()
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func folder() string { return must(os.MkdirTemp(*root, "")) }

func median(figures []float64) float64 {
	slices.Sort(figures)
	return figures[len(figures)/2]
}

// together keeps some runs going for as long as more is true, and returns how many ended.
func together(h host, atOnce, steps int, more func(begun int64) bool) int64 {
	var begun, ended atomic.Int64
	var all sync.WaitGroup
	for range atOnce {
		all.Go(func() {
			for more(begun.Add(1) - 1) {
				must(0, h.run(steps))
				ended.Add(1)
			}
		})
	}
	all.Wait()
	return ended.Load()
}

// rates is each host's steps a second. It closes the hosts.
func rates(atOnce int, hosts ...host) (medians []float64) {
	figures := make([][]float64, len(hosts))
	for round := -1; round < *turns; round++ {
		for i, h := range hosts {
			_, _ = sqlite.Fdatasync(!h.fsync) // The switch is for the whole process, and some systems have none.
			start := time.Now()
			runs := together(h, atOnce, stepsPerRun, func(int64) bool { return time.Since(start) < *turn })
			if round >= 0 {
				figures[i] = append(figures[i], float64(runs*stepsPerRun)/time.Since(start).Seconds())
			}
		}
	}
	for i, h := range hosts {
		h.close()
		medians = append(medians, median(figures[i]))
	}
	return medians
}

// besideDBOS measures DBOS as it comes, and also with the flush that fgc chooses, which its users could choose too.
func besideDBOS() {
	fmt.Println("| synchronous | runs at once | fgc, steps/s | DBOS | ratio | DBOS with fdatasync | ratio |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	for _, synchronous := range []string{"FULL", "NORMAL"} {
		for _, atOnce := range []int{1, 16} {
			hosts := []host{openFGC(folder(), synchronous, nil)}
			for _, fsync := range []bool{true, false} {
				for _, connections := range []int{8, 1} {
					peer := openDBOS(folder(), synchronous, connections)
					peer.fsync = fsync
					hosts = append(hosts, peer)
				}
			}
			r := rates(atOnce, hosts...)
			plain := max(r[1], r[2])
			tuned := max(r[3], r[4])
			fmt.Printf("| %s | %d | %.0f | %.0f | %.2fx | %.0f | %.2fx |\n",
				synchronous, atOnce, r[0], plain, r[0]/plain, tuned, r[0]/tuned)
		}
	}
}

// alongARun is at NORMAL, as is asTheStoreGrows, so that waiting for the disk hides no growth.
func alongARun() {
	const length, window = 10_000, 1000
	var first, last []float64
	for range *turns {
		var at []time.Time
		h := openFGC(folder(), "NORMAL", func() { at = append(at, time.Now()) })
		must(0, h.run(length+1))
		h.close()
		first = append(first, at[window].Sub(at[0]).Seconds()*1e6/window)
		last = append(last, at[length].Sub(at[length-window]).Seconds()*1e6/window)
	}
	fmt.Printf("| steps of one run | µs a step |\n|---|--:|\n| 1 to 1,000 | %.0f |\n| 9,001 to 10,000 | %.0f |\n", median(first), median(last))
}

func asTheStoreGrows() {
	large := openFGC(folder(), "NORMAL", nil)
	together(large, 64, 1, func(begun int64) bool { return begun < int64(*stored) })
	r := rates(1, openFGC(folder(), "NORMAL", nil), large)
	fmt.Printf("| runs stored at the start | µs a step |\n|---|--:|\n| 0 | %.0f |\n| %d | %.0f |\n", 1e6/r[0], *stored, 1e6/r[1])
}
