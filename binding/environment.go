package binding

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// UserVariables are those that every command sees, and that choose its programs, settings and formats.
func UserVariables() []string {
	return strings.Fields("PATH HOME TZ LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME")
}

// MachineVariables are those that every command sees, and that describe where it runs. They are never stored: a
// temporary folder may be gone when a run goes on, and a proxy's address may hold a password.
func MachineVariables() []string {
	return strings.Fields(`USER LOGNAME SHELL TMPDIR LD_LIBRARY_PATH SSL_CERT_FILE SSL_CERT_DIR
		HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
		SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE APPDATA LOCALAPPDATA
		PROGRAMDATA PROGRAMFILES`)
}

// KeyVariable gives a command the idempotency key of its call.
const KeyVariable = "FGC_IDEMPOTENCY_KEY"

// secretName matches the names that people give to secrets.
var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(SECRET|PASSWORD|PASSWD|TOKEN|(API|ACCESS|PRIVATE|SECRET|AUDIT)_?KEY)$`)
})

const useConnection = "name it as the `secret` of a connection, or in YAML under `secrets`"

// readVariable reads NAME, which passes a variable on, or NAME=template, which sets it.
func readVariable(text string) (a Argument, err error) {
	name, value, sets := strings.Cut(text, "=")
	a.Text = name
	switch {
	case !isVariableName(name):
		err = errors.New("want the name of an environment variable, or NAME=value")
	case sets:
		a.Template, err = jinja.ParseTemplate(value)
	case secretName().MatchString(name):
		err = fmt.Errorf("%s would be stored in the run's log: %s", name, useConnection)
	}
	return a, err
}

// Capture reads the variables that a new run of a flow keeps for its commands. Each is NAME=value, or a bare NAME if
// it is not set. UserVariables are among them if the commands will run on this machine.
func Capture(
	model *typecheck.Model, flow *typecheck.Behaviour, local bool, lookup func(string) (string, bool),
) (captured []string, _ error) {
	var names []string
	for _, block := range flow.Calls {
		if stepOf(block) != "command" {
			continue
		}
		if local {
			names = append(names, UserVariables()...)
		}
		names = append(names, texts(block, "env")...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if strings.Contains(name, "=") {
			continue
		}
		value, set := lookup(name)
		switch {
		case !set:
			captured = append(captured, name)
		case !utf8.ValidString(value):
			return nil, fmt.Errorf("the environment variable %s is not UTF-8", name)
		case PasswordIn(value) != "" || holdsSecret(model, name, value, lookup):
			return nil, fmt.Errorf("the environment variable %s holds a secret, which would be stored in the run's log: %s",
				name, useConnection)
		default:
			captured = append(captured, name+"="+value)
		}
	}
	return captured, nil
}

// PasswordIn is the password of a URL, and is empty for any other text.
func PasswordIn(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	password, _ := u.User.Password()
	return password
}

// holdsSecret reports whether a variable is the secret of one of the model's connections, or has one in its value.
func holdsSecret(model *typecheck.Model, name, value string, lookup func(string) (string, bool)) bool {
	return slices.ContainsFunc(model.Connections, func(c *typecheck.Connection) bool {
		secret, _ := lookup(c.Settings["secret"])
		secret = strings.TrimSpace(secret)
		return c.Settings["secret"] == name || IsDistinctive(secret) && strings.Contains(value, secret)
	})
}

// IsDistinctive reports whether a secret is unlikely to turn up in other text by chance, as `1234` or `test` would.
func IsDistinctive(secret string) bool {
	const digits = "0123456789"
	mixed := strings.ContainsAny(secret, digits) && strings.Trim(secret, digits) != ""
	return len(secret) >= 12 || len(secret) >= 6 && mixed
}

// shellVariable matches $NAME and ${NAME}, in capitals as variables of the environment are.
var shellVariable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{?([A-Z][A-Z0-9_]+)\b`)
})

// UnseenVariables warns of the variables that a shell's script in `args` reads, and that its command will not see.
func UnseenVariables(model *typecheck.Model) (problems diag.List) {
	for _, block := range model.Behaviours {
		args := texts(block, "args")
		if stepOf(block) != "command" || len(args) == 0 || !strings.HasSuffix(args[0], "sh") {
			continue
		}
		known := visibleVariables(block)
		script := strings.Join(args, " ")
		for _, match := range shellVariable().FindAllStringSubmatch(script, -1) {
			name := match[1]
			if slices.Contains(known, name) || strings.Contains(script, name+"=") {
				continue
			}
			known = append(known, name)
			problem := diag.Errorf(typecheck.BadBinding, block.Via.Fun.Where(), "the command reads $%s, and does not see it", name)
			problem.Severity = diag.Warning
			problem.Fix = &diag.Fix{Title: "name it in `env`, or if it is a secret, in a connection"}
			problems = append(problems, problem)
		}
	}
	return problems
}

// visibleVariables lists the variables that a block's command is given, and those that a shell sets by itself.
func visibleVariables(block *typecheck.Behaviour) []string {
	const shells = "PWD OLDPWD PPID IFS UID EUID RANDOM SECONDS LINENO HOSTNAME BASHPID PIPESTATUS"
	names := slices.Concat(UserVariables(), MachineVariables(), strings.Fields(shells), []string{KeyVariable})
	for _, entry := range texts(block, "env") {
		name, _, _ := strings.Cut(entry, "=")
		names = append(names, name)
	}
	for _, connection := range block.Using {
		names = append(names, connection.Settings["secret"])
	}
	return names
}
