package temporal

import (
	"bytes"
	"crypto/sha256"
	"slices"

	"github.com/fgc/fgc/durable"
)

const (
	fingerprintBytes = 8
	// rememberedKeys is as many fingerprints as fit in a payload beside all else that an instance carries.
	rememberedKeys = 20_000
)

// usedKeys has the fingerprints of request keys, oldest first. They outlast the rows and receipts of their requests.
type usedKeys []byte

func fingerprint(id string) []byte {
	sum := sha256.Sum256([]byte(id))
	return sum[:fingerprintBytes]
}

func (u usedKeys) with(id string) usedKeys {
	all := slices.Concat(u, fingerprint(id))
	return all[max(0, len(all)-rememberedKeys*fingerprintBytes):]
}

func (u usedKeys) has(id string) bool {
	wanted := fingerprint(id)
	for used := range slices.Chunk(u, fingerprintBytes) {
		if bytes.Equal(used, wanted) {
			return true
		}
	}
	return false
}

// keyedID is the id that a command derives from its request key, if it has one.
func (c command) keyedID() string {
	switch {
	case c.Digest == "":
		return ""
	case c.Event.Kind == durable.Start:
		return c.Event.Run
	}
	return c.ID
}
