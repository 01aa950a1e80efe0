// Package explorer builds a model's standalone explorer with the Go toolchain, and keeps it in the user's cache.
package explorer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/ir"
)

// ErrNoToolchain says that there is no go command to build with.
var ErrNoToolchain = errors.New("the compiled engine needs Go, and there is no go command on the PATH")

// Model is what an explorer is built from. Its programs are not yet optimised.
type Model struct {
	Program *ir.Program
	// Fallback lowers the model without symmetry. It is called only to build a Program whose symmetry is Fragile.
	Fallback func() (*ir.Program, error)
}

// Build returns the path of the model's explorer for this processor, and builds it unless it is Cached.
func Build(ctx context.Context, model Model) (string, error) {
	path, err := cachePath(model.Program.Schema)
	if err != nil || touch(path) {
		return path, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", fmt.Errorf("making the build cache (set %s to use another folder): %w", cacheVariable, err)
	}
	if err := build(ctx, model, path, nativeLevel()); err != nil {
		// Windows refuses to replace an explorer that another run has just built and started.
		if touch(path) {
			return path, nil
		}
		return "", err
	}
	trim(filepath.Dir(path), cacheBytes)
	return path, nil
}

// Install writes the model's explorer to path. It runs on any processor of this architecture.
func Install(ctx context.Context, model Model, path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write the explorer to %s, which is not a regular file", path)
	}
	return build(ctx, model, path, portableLevel)
}

// build links beside path and then renames, so that nobody sees half an explorer and a failure leaves nothing.
func build(ctx context.Context, model Model, path, level string) error {
	main, err := mainSource(model)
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
	binary, err := compile(ctx, work, main, level)
	if err != nil {
		return err
	}
	return os.Rename(binary, path)
}

func mainSource(model Model) ([]byte, error) {
	file := codegen.NewFile(codegen.Options{Package: "main"})
	file.NoFormat = true // only the compiler reads it
	constructor, fallback := file.Machine("", model.Program), jen.Nil()
	if symmetry := model.Program.Schema.Symmetry; symmetry != nil && symmetry.Fragile {
		program, err := model.Fallback()
		if err != nil {
			return nil, err
		}
		fallback = jen.Id(file.Machine("concrete", program))
	}
	file.Func().Id("main").Params().Block(jen.Qual(codegen.RuntimePath+"/standalone", "Main").Call(jen.Id(constructor).Call(), fallback))
	return file.Source()
}
