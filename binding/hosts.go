package binding

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// AnyHost, in `hosts`, lets data and redirects choose the host.
const AnyHost = "*"

// Hosts lists where a binding's requests may go. Each is written as a connection's host, but may start with `*.`, end
// in `:*`, or be AnyHost.
type Hosts []string

// literalOrigin matches the start of an address, with the tag that follows it if there is one.
var literalOrigin = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(https?://)(?:[^/?#\s'"]*@)?([^/?#\s'"{}\\]+)(\{\{)?`)
})

// HostsOf lists the hosts that the model's text names for a block that is bound to http_get.
func HostsOf(model *typecheck.Model, block *typecheck.Behaviour) Hosts {
	hosts := Hosts(texts(block, "hosts"))
	for _, connection := range block.Using {
		hosts = append(hosts, connection.Settings["host"])
	}
	if len(block.Using) > 0 {
		return hosts
	}
	hosts = append(hosts, originsIn(texts(block, "url"))...)
	if len(hosts) > 0 {
		return hosts
	}
	// A flow may keep its base address in its state.
	for _, other := range model.Behaviours {
		if argument, ok := computedFrom[stepOf(other)]; ok {
			hosts = append(hosts, originsIn(texts(other, argument))...)
		}
	}
	return hosts
}

// computedFrom names the argument from which each step that makes up values takes them.
var computedFrom = map[string]string{"set": "values", "expr": "value", "python": "expr"}

// originsIn finds the hosts that are written out in full. A port that is a template stands for any.
func originsIn(texts []string) (hosts Hosts) {
	for _, match := range literalOrigin().FindAllStringSubmatch(strings.Join(texts, " "), -1) {
		origin := strings.ToLower(match[1]) + match[2]
		if templated := match[3] != ""; !templated {
			hosts = append(hosts, origin)
		} else if strings.HasSuffix(origin, ":") {
			hosts = append(hosts, origin+"*")
		}
	}
	return hosts
}

// Allow reports whether a request may go to an address. A host that is named with http:// may be reached over HTTPS too.
func (h Hosts) Allow(u *url.URL) bool {
	return slices.ContainsFunc(h, func(pattern string) bool {
		host := instantiate(pattern, u)
		secure := strings.Replace(host, "http://", "https://", 1)
		return pattern == AnyHost || Connection{Host: host}.Serves(u) || Connection{Host: secure}.Serves(u)
	})
}

// instantiate fills in a pattern's wildcards from an address, as far as that fits.
func instantiate(pattern string, u *url.URL) string {
	if host, anyPort := strings.CutSuffix(pattern, ":*"); anyPort {
		pattern = host + ":" + u.Port()
	}
	scheme, rest, anySubdomain := strings.Cut(pattern, "*.")
	if !anySubdomain {
		return pattern
	}
	domain, port, _ := strings.Cut(rest, ":")
	if !strings.HasSuffix(strings.ToLower(u.Hostname()), "."+strings.ToLower(domain)) {
		return pattern
	}
	return scheme + u.Hostname() + ":" + port
}

func checkHostPattern(pattern string) error {
	plain := strings.TrimSuffix(pattern, ":*")
	if strings.HasPrefix(plain, "*.") || strings.Contains(plain, "://*.") {
		plain = strings.Replace(plain, "*.", "", 1)
	}
	if pattern != AnyHost && (Connection{Host: plain}).address() == nil {
		return errors.New("want a host, as in api.example.com, *.example.com or http://intranet:8080, or * for any")
	}
	return nil
}

// UnnamedHosts has an error for each of the blocks that would leave its host to data, and does not say so.
func UnnamedHosts(model *typecheck.Model, blocks []*typecheck.Behaviour) (problems diag.List) {
	for _, block := range blocks {
		templated := strings.Contains(strings.Join(texts(block, "url"), ""), "{")
		if stepOf(block) == "http_get" && templated && len(HostsOf(model, block)) == 0 {
			problem := diag.Errorf(typecheck.BadBinding, block.Via.Fun.Where(),
				"data would choose the host that %s calls, so a flow that calls it is not executed", block.Name)
			problem.Fix = &diag.Fix{Title: `list what it may call, as in hosts: ["api.example.com"], or allow any with hosts: ["*"]`}
			problems = append(problems, problem)
		}
	}
	return problems
}
