package steps

// This file reads what a command prints: its reply on standard output, and its complaints on standard error.

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
)

const replyForm = `a reply is one object with "output", "mark", "data", or "fail" and perhaps "message"`

// readReply reads the JSON form of a durable.Reply. Nothing at all is a plain success.
func readReply(program string, text []byte) (result outcome, _ error) {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte(diag.ByteOrderMark)))
	if len(text) == 0 {
		return result, nil
	}
	value, err := readJSON(text)
	if err != nil {
		return result, fmt.Errorf("%s printed something that is not JSON (%w); %s", program, err, replyForm)
	}
	reply, ok := value.(*jinja.Dict)
	if !ok {
		return result, fmt.Errorf("%s printed %s; %s", program, jinja.TypeName(value), replyForm)
	}
	// Other programs' JSON has a "message" or an empty "data" too, so those alone do not make a reply.
	plainlyOurs := !jinja.Truth(reply)
	texts := map[jinja.Value]*string{"mark": &result.mark, "fail": &result.fail, "message": &result.message}
	for key, value := range reply.All() {
		fits := true
		switch target := texts[key]; {
		case key == "output":
			result.output = value
			result.hasOutput = true
		case key == "data":
			result.data, fits = value.(*jinja.Dict)
		case target != nil:
			*target, fits = value.(string)
		default:
			return result, fmt.Errorf("%s printed the key %q; %s", program, key, replyForm)
		}
		if !fits && value != nil {
			return result, fmt.Errorf("%s printed %s as %q", program, jinja.TypeName(value), key)
		}
		plainlyOurs = plainlyOurs || key != "message" && key != "data"
	}
	if !plainlyOurs && (result.data == nil || !jinja.Truth(result.data)) {
		return result, fmt.Errorf("%s printed no outcome, with the message %q; %s", program, result.message, replyForm)
	}
	return result, nil
}

// saysSuccess reports whether a program has printed a reply that is no failure.
func saysSuccess(text []byte) bool {
	result, err := readReply("", text)
	return err == nil && result.fail == "" && len(bytes.TrimSpace(text)) > 0
}

// capped keeps the start of what is written to it.
type capped struct {
	text       []byte
	limit      int
	overflow   func()
	overflowed bool
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - len(c.text)
	c.text = append(c.text, p[:min(room, len(p))]...)
	if len(p) > room {
		c.overflowed = true
		c.overflow()
	}
	return len(p), nil
}

// complaints passes a command's standard error on without its secrets, a line at a time, and keeps the end of it.
type complaints struct {
	to      io.Writer
	secrets secrets
	pending []byte
	tail    string
}

// longestLine is how much of an unfinished line is held back.
const longestLine = 64 << 10

func (c *complaints) Write(p []byte) (int, error) {
	c.pending = append(c.pending, p...)
	end := bytes.LastIndexAny(c.pending, "\r\n") + 1
	c.pass(c.secrets.redactText(string(c.pending[:end])))
	c.pending = c.pending[end:]
	if len(c.pending) > 2*longestLine {
		// The part that stays may end in the start of a secret.
		text := c.secrets.redactText(string(c.pending))
		end = max(0, len(text)-longestLine)
		c.pass(text[:end])
		c.pending = []byte(text[end:])
	}
	return len(p), nil
}

func (c *complaints) flush() { c.pass(c.secrets.redactText(string(c.pending))) }

func (c *complaints) pass(text string) {
	if text == "" {
		return
	}
	_, _ = io.WriteString(c.to, text) // A log that nobody reads is no failure of the command.
	c.tail += text
	c.tail = c.tail[max(0, len(c.tail)-excerptSize):]
}

// excerpt is the last that the command said, which is where programs put the cause of their failure.
func (c *complaints) excerpt() string { return asExcerpt(c.tail) }

// excerptSize bounds what a message quotes of a server's or a program's complaint.
const excerptSize = 300

// asExcerpt formats text for the end of a message. It must be redacted already, or half of a secret could be left.
func asExcerpt(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if text == "" {
		return ""
	}
	return ": " + strings.ToValidUTF8(text[:min(len(text), excerptSize)], "")
}
