package typecheck

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/fgc/fgc/runtime/machine"
)

// Hash identifies a model by its sources, constants and bounds, as hexadecimal SHA-256. It does not depend on
// where the files lie, on their line endings, on a final newline or on a byte-order mark.
func (m *Model) Hash() string {
	digest := sha256.New()
	fmt.Fprintln(digest, "fgc model 1")
	for _, file := range m.Files {
		text := machine.PlainText(file.Source.Text)
		fmt.Fprintf(digest, "file %d\n%s\n", len(text), text)
	}
	for _, constant := range m.Consts {
		fmt.Fprintln(digest, "const", constant.Name, constant.Value)
	}
	for _, id := range m.IDs() {
		// Any other id's size follows from the sources and the constants.
		if id.Resized {
			fmt.Fprintln(digest, "id", id.Name, id.Type.Count)
		}
	}
	fmt.Fprintln(digest, "bounds", m.Concurrency, m.Crashes, m.CrashesStated, m.Serial)
	return hex.EncodeToString(digest.Sum(nil))
}
