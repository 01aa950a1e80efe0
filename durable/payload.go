package durable

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"slices"
	"sync/atomic"
)

// Payload is the JSON that a handle stands for. It never changes, and its zero is null.
//
// An array that a push has made shares its elements with the array before it, so that a push costs only as much as
// its element: in memory, in a store and in the log's digests.
type Payload struct{ node *payloadNode }

type payloadNode struct {
	// text is all of the JSON, or the last element if there is a previous array.
	text           json.RawMessage
	previous       Payload
	previousHandle uint64
	// size is the length of all of the JSON.
	size int
	// digest caches the hash of all but the JSON's last byte, from which that of a longer array goes on.
	digest atomic.Pointer[hash.Hash]
}

// NewPayload takes compact JSON, which must not be changed afterwards.
func NewPayload(text json.RawMessage) Payload {
	return Payload{&payloadNode{text: text, size: len(text)}}
}

// Push returns an array with one more element than p, whose handle is given. Null counts as empty, and any other
// value that is no array as one element.
func (p Payload) Push(handle uint64, element json.RawMessage) Payload {
	switch {
	case p.isNull() || p.is("[]"):
		return NewPayload(fmt.Appendf(nil, "[%s]", element))
	case p.node.previous.node == nil && p.node.text[0] != '[':
		return NewPayload(fmt.Appendf(nil, "[%s,%s]", p.node.text, element))
	}
	size := p.node.size + len(",") + len(element)
	return Payload{&payloadNode{text: element, previous: p, previousHandle: handle, size: size}}
}

// Split returns the array that p shares, its handle, and the element that was pushed onto it.
// If p shares none, the handle is 0 and the text is all of p.
func (p Payload) Split() (previous Payload, handle uint64, text json.RawMessage) {
	if p.node == nil {
		return Payload{}, 0, p.JSON()
	}
	return p.node.previous, p.node.previousHandle, p.node.text
}

// Size is the length of the JSON.
func (p Payload) Size() int {
	if p.node == nil {
		return len("null")
	}
	return p.node.size
}

func (p Payload) is(text string) bool { return p.Size() == len(text) && string(p.JSON()) == text }

func (p Payload) isNull() bool { return p.is("null") }

// JSON returns the text, which the caller must not change.
func (p Payload) JSON() json.RawMessage {
	if p.node == nil {
		return json.RawMessage("null")
	}
	node := p.node
	if node.previous.node == nil {
		return node.text
	}
	// Each element goes where the array before it has its closing bracket.
	text := make([]byte, node.size)
	text[node.size-1] = ']'
	for ; node.previous.node != nil; node = node.previous.node {
		at := node.previous.Size() - 1
		text[at] = ','
		copy(text[at+1:], node.text)
	}
	copy(text, node.text[:node.size-1])
	return text
}

// sum is the SHA-256 of the JSON, which is not null. It reads only what has been pushed since the last sum.
func (p Payload) sum() []byte {
	var unread []*payloadNode
	first := p.node
	for first.digest.Load() == nil && first.previous.node != nil {
		unread = append(unread, first)
		first = first.previous.node
	}
	var digest hash.Hash
	if cached := first.digest.Load(); cached != nil {
		digest = cloneDigest(*cached)
	} else {
		digest = sha256.New()
		digest.Write(first.text[:first.size-1])
	}
	for _, node := range slices.Backward(unread) {
		digest.Write([]byte(","))
		digest.Write(node.text)
	}
	p.node.digest.Store(new(cloneDigest(digest)))

	lastByte := []byte("]")
	if p.node.previous.node == nil {
		lastByte = p.node.text[p.node.size-1:]
	}
	digest.Write(lastByte)
	return digest.Sum(nil)
}

func cloneDigest(digest hash.Hash) hash.Hash {
	clone, err := digest.(hash.Cloner).Clone()
	if err != nil {
		panic(err) // SHA-256 can always be cloned.
	}
	return clone
}

// MarshalJSON writes the payload whole.
func (p Payload) MarshalJSON() ([]byte, error) { return p.JSON(), nil }

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Payload) UnmarshalJSON(text []byte) error {
	*p = NewPayload(bytes.Clone(text))
	return nil
}
