package binding

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/fgc/fgc/binding/jinja"
)

// maxSize caps max_bytes, as a reply is held in memory and stored in the log.
const maxSize = 16 << 20

// Argument is an argument, or one element of a list, as its kind reads it.
type Argument struct {
	Text     string // as it is written; of a header or a variable, the name
	Template *jinja.Template
	Expr     *jinja.Expr
	Duration time.Duration
	Size     int
	Flag     bool
}

// Names are those that the argument's template or expression reads.
func (a Argument) Names() []string {
	switch {
	case a.Template != nil:
		return a.Template.Names
	case a.Expr != nil:
		return a.Expr.Names
	}
	return nil
}

// Read reads an argument, or the element of a list at the given index.
func (k Kind) Read(text string, index int) (a Argument, err error) {
	a.Text = text
	switch k {
	case Text:
		// It is taken as written.
	case Expression:
		a.Expr, err = jinja.ParseExpr(text)
	case Python:
		a.Expr, err = jinja.ParsePython(text)
	case Duration:
		a.Duration, err = readDuration(text)
	case Size:
		a.Size, err = strconv.Atoi(text)
		if err != nil || a.Size < 1 || a.Size > maxSize {
			err = fmt.Errorf("want a number of bytes from 1 to %d", maxSize)
		}
	case Flag:
		a.Flag, err = strconv.ParseBool(text)
		if err != nil {
			err = errors.New("want true or false")
		}
	case Variables:
		return readVariable(text)
	case HostList:
		err = checkHostPattern(text)
	case Template, URL, Command:
		a.Template, err = jinja.ParseTemplate(text)
		if err == nil {
			err = k.checkTemplate(text, index)
		}
	case Headers:
		name, value, ok := strings.Cut(text, ":")
		if !ok || !isHeaderName(name) {
			return a, errors.New("want a header, as in `Accept: application/json`")
		}
		a.Text = name
		a.Template, err = jinja.ParseTemplate(strings.TrimSpace(value))
	}
	return a, err
}

func (k Kind) checkTemplate(text string, index int) error {
	fixed, _, templated := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "{")
	agrees := func(prefix string) bool {
		return strings.HasPrefix(fixed, prefix) || templated && strings.HasPrefix(prefix, fixed)
	}
	switch {
	case k == URL && !agrees("http://") && !agrees("https://"):
		return errors.New("the address must start with http:// or https://")
	case k == Command && index == 0 && (templated || fixed == ""):
		return errors.New("the program must be named in plain text")
	}
	return nil
}

// readDuration takes a bare number as seconds.
func readDuration(text string) (time.Duration, error) {
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, errors.New("want a time above zero, such as 500ms, 30s or 5m")
	}
	return duration, nil
}

func isHeaderName(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
