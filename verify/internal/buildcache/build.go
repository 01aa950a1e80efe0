// Package buildcache builds a model's standalone explorer with the Go toolchain, and keeps it in the user's cache.
package buildcache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/codegen/gofile"
)

// ErrNoToolchain says that there is no go command to build with.
var ErrNoToolchain = errors.New("the compiled engine needs Go, and there is no go command on the PATH")

// Build returns the path of the model's explorer for this processor, and builds it unless it is Cached.
func Build(ctx context.Context, program *codegen.Program) (string, error) {
	path, err := cachePath(program.Schema)
	if err != nil || touch(path) {
		return path, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", fmt.Errorf("making the build cache (set %s to use another folder): %w", cacheVariable, err)
	}
	if err := build(ctx, program, path, nativeTarget()); err != nil {
		// Windows refuses to replace an explorer that another run has just built and started.
		if touch(path) {
			return path, nil
		}
		return "", err
	}
	trim(filepath.Dir(path), cacheBytes)
	return path, nil
}

// Install writes the model's explorer to path. It runs on any processor of the system that GOOS and GOARCH name.
func Install(ctx context.Context, program *codegen.Program, path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write the explorer to %s, which is not a regular file", path)
	}
	return build(ctx, program, path, portableTarget())
}

// build links beside path and then renames, so that nobody sees half an explorer and a failure leaves nothing.
func build(ctx context.Context, program *codegen.Program, path string, target []string) error {
	main, err := mainSource(program)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(path), workPrefix)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), pathError.Err)
	} else if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	binary, err := compile(ctx, work, main, target)
	if err != nil {
		return err
	}
	return os.Rename(binary, path)
}

func mainSource(program *codegen.Program) ([]byte, error) {
	file := codegen.NewFile(gofile.Options{Package: "main"})
	file.NoFormat = true // only the compiler reads it
	constructor := file.Machine("", program)
	fallback := jen.Nil()
	if unreduced := program.Fallback(); unreduced != nil {
		fallback = jen.Id(file.Machine("concrete", unreduced))
	}
	file.Func().Id("main").Params().Block(jen.Qual(gofile.RuntimePath+"/standalone", "Main").Call(jen.Id(constructor).Call(), fallback))
	return file.Source()
}
