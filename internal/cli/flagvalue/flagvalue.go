// Package flagvalue reads the values of the flags that fgc and fgc-temporal share.
package flagvalue

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/runtime/machine"
)

// Define takes NAME=VALUE.
func Define(into *map[string]string) func(string) error {
	return func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		name = strings.TrimSpace(name)
		value = strings.TrimSpace(value)
		if name == "" || value == "" {
			return errors.New("want NAME=VALUE")
		}
		if *into == nil {
			*into = map[string]string{}
		}
		(*into)[name] = value
		return nil
	}
}

// Bound takes a whole number.
func Bound(into **int) func(string) error {
	return func(text string) error {
		n, err := strconv.Atoi(text)
		*into = &n
		if err != nil || n < 0 {
			return errors.New("want a whole number, 0 or more")
		}
		return nil
	}
}

// OneOf takes one of some words.
func OneOf[T ~string](into *T, words []T) func(string) error {
	return func(text string) error {
		*into = T(text)
		if !slices.Contains(words, *into) {
			return fmt.Errorf("want one of %v", words)
		}
		return nil
	}
}

// Name refuses an empty name, which an unset shell variable would otherwise turn into "none".
func Name(into *string) func(string) error {
	return func(text string) error {
		*into = text
		if text == "" {
			return errors.New("it is empty")
		}
		return nil
	}
}

// Head takes a whole hash. A part of one would be reported as a log that was rewritten.
func Head(into *string) func(string) error {
	return func(text string) error {
		hash, err := hex.DecodeString(strings.TrimSpace(text))
		*into = hex.EncodeToString(hash)
		if err != nil || len(hash) != sha256.Size {
			return errors.New("want all 64 hexadecimal digits of a head")
		}
		return nil
	}
}

// JSON takes JSON, or @FILE, or - for standard input.
func JSON(into *json.RawMessage) func(string) error {
	return func(text string) error {
		var from io.Reader = strings.NewReader(text)
		if path, isFile := strings.CutPrefix(text, "@"); isFile {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			from = file
		} else if text == "-" {
			from = os.Stdin
		}
		content, err := io.ReadAll(io.LimitReader(from, durable.MaxPayload+1))
		if err != nil {
			return err
		}
		if len(content) > durable.MaxPayload {
			return fmt.Errorf("it is larger than %d MiB", durable.MaxPayload>>20)
		}
		if err := machine.CheckEncoding(content); err != nil {
			return err
		}
		content = bytes.TrimPrefix(content, []byte(diag.ByteOrderMark))
		if !json.Valid(content) {
			if info, statErr := os.Stat(text); statErr == nil && !info.IsDir() {
				return fmt.Errorf("it is not JSON; write @%s to read that file", text)
			}
			return fmt.Errorf("it is not JSON: %w", json.Unmarshal(content, into))
		}
		*into = bytes.TrimSpace(content)
		return nil
	}
}

// Reply takes a reply as JSON does.
func Reply(into **durable.Reply) func(string) error {
	return func(text string) error {
		var raw json.RawMessage
		if err := JSON(&raw)(text); err != nil {
			return err
		}
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if decoder.Decode(into) != nil || *into == nil {
			return errors.New(`want an object with any of "output", "mark", "fail", "message" and "data"`)
		}
		return nil
	}
}
