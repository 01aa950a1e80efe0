package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed input.flow
var inputSource []byte

// withALargeInput times the command fgc, which it builds from the repository around the current folder.
func withALargeInput() {
	fgc := must(filepath.Abs(filepath.Join(folder(), "fgc.exe")))
	build := exec.Command("go", "build", "-o", fgc, "./cmd/fgc")
	build.Dir = filepath.Join("..", "..")
	build.Stderr = os.Stderr
	must(0, build.Run())

	fmt.Println("| `fgc exec` with 16 MB of | s | peak MB |\n|---|--:|--:|")
	for _, shape := range []struct{ name, element string }{
		{"long strings", `"` + strings.Repeat("x", 100_000) + `"`},
		{"small objects", `{"id": 12345, "tag": "abc"}`},
		{"digits", `7`},
	} {
		var seconds, peaks []float64
		for range *turns {
			elapsed, peak := execute(fgc, shape.element)
			seconds = append(seconds, elapsed.Seconds())
			peaks = append(peaks, float64(peak)/1e6)
		}
		fmt.Printf("| %s | %.2f | %.0f |\n", shape.name, median(seconds), median(peaks))
	}
}

// execute runs fgc in a new store, on an input that repeats an element. It returns the time and the peak memory.
func execute(fgc, element string) (time.Duration, int64) {
	dir := folder()
	defer os.RemoveAll(dir)
	must(0, os.WriteFile(filepath.Join(dir, "input.flow"), inputSource, 0o600))
	writeInput(filepath.Join(dir, "input.json"), element)
	command := exec.Command(fgc, "exec", "input.flow", "--store", "store", "--input", "@input.json")
	command.Dir = dir
	start := time.Now()
	output, err := command.CombinedOutput()
	if err != nil {
		log.Panicf("%v: %s", err, output)
	}
	return time.Since(start), peakMemory(command.ProcessState)
}

func writeInput(path, element string) {
	file := must(os.Create(path))
	w := bufio.NewWriter(file)
	must(w.WriteString(`{"name": "large", "items": [` + element))
	for range 16_000_000 / (len(element) + 1) {
		must(w.WriteString("," + element))
	}
	must(w.WriteString("]}"))
	must(0, w.Flush())
	must(0, file.Close())
}
