//go:build ignore

// This program writes one version of a module into a folder that the go command can use as a proxy.
// Its arguments are that folder, the module's path, the version, and the module's source folder.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

func main() {
	err := publish(os.Args[1], module.Version{Path: os.Args[2], Version: os.Args[3]}, os.Args[4])
	if err != nil {
		log.Fatal(err)
	}
}

func publish(proxy string, m module.Version, source string) error {
	var archive bytes.Buffer
	if err := zip.CreateFromDir(&archive, m, source); err != nil {
		return err
	}
	goMod, err := os.ReadFile(filepath.Join(source, "go.mod"))
	if err != nil {
		return err
	}
	dir := filepath.Join(proxy, m.Path, "@v")
	stem := filepath.Join(dir, m.Version)
	return errors.Join(
		os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "list"), []byte(m.Version+"\n"), 0o644),
		os.WriteFile(stem+".info", fmt.Appendf(nil, `{"Version": %q}`, m.Version), 0o644),
		os.WriteFile(stem+".mod", goMod, 0o644),
		os.WriteFile(stem+".zip", archive.Bytes(), 0o644),
	)
}
