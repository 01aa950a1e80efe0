package buildcache

import (
	"bytes"
	"context"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/fgc/fgc/codegen/gofile"
	fgcruntime "github.com/fgc/fgc/runtime"
)

const (
	portableLevel = "v1"
	// oldestGo is the oldest version that compiles the runtime.
	oldestGo = "1.26.0"
)

// nativeTarget is the environment for a program that runs here, whatever GOOS and GOARCH say.
func nativeTarget() []string {
	return []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOAMD64=" + nativeLevel()}
}

// portableTarget leaves GOOS and GOARCH to the user, as `go build` does.
func portableTarget() []string { return []string{"GOAMD64=" + portableLevel} }

// nativeLevel is the GOAMD64 for this processor. Level 3 has shifts by a variable and bit counts in one instruction.
func nativeLevel() string {
	if x := &cpu.X86; x.HasAVX2 && x.HasBMI1 && x.HasBMI2 && x.HasFMA && x.HasOSXSAVE && x.HasPOPCNT && x.HasSSE42 {
		return "v3"
	}
	return portableLevel
}

func executableSuffix() string {
	if runtime.GOOS == "windows" {
		return ".exe"
	}
	return ""
}

func findGo() (string, error) {
	command, err := exec.LookPath("go")
	if err != nil {
		return "", ErrNoToolchain
	}
	return command, nil
}

// compile builds a main package in the empty folder work, and returns the path of the program.
func compile(ctx context.Context, work string, main []byte, target []string) (string, error) {
	goCommand, err := findGo()
	if err != nil {
		return "", err
	}
	if err := writeModule(work, main, toolchainLine(ctx, goCommand)); err != nil {
		return "", fmt.Errorf("writing the explorer's source: %w", err)
	}
	work, err = filepath.Abs(work)
	if err != nil {
		return "", err
	}
	// With -trimpath Go's own cache serves every work folder. Debug information would double the time to link.
	binary := "explorer" + executableSuffix()
	command := exec.CommandContext(ctx, goCommand, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w",
		"-gcflags=-dwarf=false", "-o", binary, ".")
	command.Dir = work
	command.WaitDelay = 100 * time.Millisecond
	// An empty value would give way to `go env -w`, so each setting has one. A go command that is killed leaves its
	// temporary files behind, so they go in the work folder.
	command.Env = append(command.Environ(),
		"GOFLAGS=-mod=mod", "GOWORK=off", "GO111MODULE=on", "CGO_ENABLED=0", "GOFIPS140=off", "GOTMPDIR="+work, "GOARM64=v8.0")
	command.Env = append(command.Env, target...)
	output, err := command.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", fmt.Errorf("building the explorer with %s: %w\n%s", goCommand, err, bytes.TrimSpace(output))
	}
	return filepath.Join(work, binary), nil
}

// toolchainLine is the line of go.mod that sends an older go command to the toolchain that built fgc. If that command
// installed fgc, it has that toolchain already. A go command that is new enough is left to do the work itself.
func toolchainLine(ctx context.Context, goCommand string) string {
	command := exec.CommandContext(ctx, goCommand, "env", "GOVERSION")
	command.Env = append(command.Environ(), "GOTOOLCHAIN=local")
	output, _ := command.Output() // The build reports a go command that does not work.
	installed := releaseOf(string(output))
	own := releaseOf(runtime.Version())
	if installed == "" || own == "" || version.Compare(installed, "go"+oldestGo) >= 0 {
		return ""
	}
	return "toolchain " + own + "\n"
}

// releaseOf drops what vendors and experiments add to a version of Go. It gives "" for one that is no release.
func releaseOf(text string) string {
	if end := strings.IndexAny(text, " -\r\n"); end >= 0 {
		text = text[:end]
	}
	if !version.IsValid(text) {
		return ""
	}
	return text
}

// writeModule lays out a module with fgc's own path, in which the runtime is found with nothing to download.
func writeModule(work string, main []byte, toolchain string) error {
	module := "module " + path.Dir(gofile.RuntimePath) + "\n\ngo " + oldestGo + "\n" + toolchain
	if err := os.WriteFile(filepath.Join(work, "go.mod"), []byte(module), 0o600); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(work, "main.go"), main, 0o600); err != nil {
		return err
	}
	return fs.WalkDir(fgcruntime.Sources, ".", func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(work, "runtime", filepath.FromSlash(name))
		switch {
		case err != nil, strings.HasSuffix(name, "_test.go"):
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(target, 0o700)
		}
		content, err := fgcruntime.Sources.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(target, content, 0o600)
	})
}
