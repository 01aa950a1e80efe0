package durable

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fgc/fgc/runtime/machine"
)

// Scope says how the instance of a run or a signal is chosen.
type Scope string

// The scopes.
const (
	SharedInstance Scope = "shared" // the model's one instance for all that cannot be split
	KeyedInstance  Scope = "key"    // the instance of the values of some parameters
	OwnInstance    Scope = "run"    // a new instance for a run; a signal must name its instance
)

// SharedName is the name of a model's shared instance.
const SharedName = "@shared"

// Routing is the compiler's decision on how a model's state is split into instances.
type Routing struct {
	// Placements has one entry for each transition.
	Placements []Placement
	// MainKey is the KeyType whose instances are named by the key's value alone.
	MainKey string
}

// Placement says where the runs of one flow, or the signals of one action, go.
type Placement struct {
	Scope Scope
	// Key has the indexes of the parameters that choose a KeyedInstance, and KeyType names their types.
	Key     []int
	KeyType string
	// Remembered says that it leaves something behind that later runs could depend on.
	Remembered bool
}

// Home is the instance that an event was sent to, and how that was chosen.
type Home struct {
	// Name is the instance's name among those of the model.
	Name string `json:"name"`
	// By is ByHand, ByRun, or else a digest of each flow and action that the model sent to instances of this kind.
	By string `json:"by"`
	// KeyType is set if a key chose.
	KeyType string `json:"key_type,omitempty"`
}

// The values of Home.By for the instances that no key routes to, whatever the model later becomes.
const (
	ByHand = "hand"
	ByRun  = "run"
)

// IsApart reports whether the instance is a world of its own.
func (h *Home) IsApart() bool { return h.By == ByHand || h.By == ByRun }

// Route finds the instance that a Start or a Signal goes to. A name given by hand wins.
func (p *Program) Route(event Event, byHand string) (Home, error) {
	home := Home{Name: byHand, By: ByHand}
	if byHand == "" {
		transition, err := p.transition(event.Name, event.Kind == Start)
		if err != nil {
			return Home{}, err
		}
		home, err = p.homeOf(transition, event)
		if err != nil {
			return Home{}, err
		}
	}
	if len(home.Name) > MaxName || !utf8.ValidString(home.Name) {
		return Home{}, badInput("the name of an instance is UTF-8, and at most %d bytes", MaxName)
	}
	return home, nil
}

// PlacementOf returns the placement of a Start's flow or a Signal's action, if the model has that.
func (p *Program) PlacementOf(event Event) (Placement, bool) {
	transition, err := p.transition(event.Name, event.Kind == Start)
	if err != nil {
		return Placement{}, false
	}
	return p.facts.Placements[transition], true
}

// Routing returns the placement of every transition. The caller must not change it.
func (p *Program) Routing() Routing { return p.facts.Routing }

// StillRoutes reports whether this model sends every flow and action that a Home's By lists where it went then.
// An instance with that Home holds nothing that belongs elsewhere.
func (p *Program) StillRoutes(by string) bool {
	for digest := range strings.SplitSeq(by, ".") {
		if !slices.Contains(p.routes, digest) {
			return false
		}
	}
	return true
}

// Routes is the By of a Home to which every flow and action came that has no instance of its own.
func (p *Program) Routes() string {
	var digests []string
	for i, placement := range p.facts.Placements {
		if placement.Scope != OwnInstance {
			digests = append(digests, p.routes[i])
		}
	}
	return strings.Join(digests, ".")
}

// digestRoutes returns, for each transition, a digest of its name and of all that chooses its instance. Stored
// instances hold these, and one whose digests no longer match costs a reading of its log.
func (p *Program) digestRoutes() (digests []string) {
	for i, placement := range p.facts.Placements {
		transition := p.Transitions[i]
		digest := sha256.New()
		fmt.Fprintln(digest, transition.Name, placement.Scope, placement.KeyType)
		for _, param := range placement.Key {
			fmt.Fprintln(digest, transition.Params.Fields[param].Name, placement.KeyType == p.facts.MainKey)
		}
		digests = append(digests, fmt.Sprintf("%.4x", digest.Sum(nil)))
	}
	return digests
}

// noteRoute adds to the instance's Home how the event came to it. After an edit that may be another way than the first
// event's, and a model that sends only the first one here must not take the instance to be in place.
func (t *turn) noteRoute(transition int) {
	if t.in.Home == nil || t.in.Home.IsApart() {
		return
	}
	by := t.routes[transition]
	if sent := t.event.Home; sent != nil && !sent.IsApart() {
		by = sent.By
	}
	home := *t.in.Home
	for digest := range strings.SplitSeq(by, ".") {
		if !strings.Contains(home.By, digest) {
			home.By += "." + digest
		}
	}
	t.in.Home = &home
}

// routesLike is the By of the instances to which a placement leads.
func (p *Program) routesLike(placement Placement) string {
	var digests []string
	for i, other := range p.facts.Placements {
		if other.Scope == placement.Scope && other.KeyType == placement.KeyType {
			digests = append(digests, p.routes[i])
		}
	}
	return strings.Join(digests, ".")
}

func (p *Program) homeOf(transition int, event Event) (Home, error) {
	placement := p.facts.Placements[transition]
	switch placement.Scope {
	case SharedInstance:
		return Home{Name: SharedName, By: p.routesLike(placement)}, nil
	case KeyedInstance:
		value, err := p.formatKey(transition, event.Input)
		name := p.nameOfKey(placement.KeyType, value)
		return Home{Name: name, By: p.routesLike(placement), KeyType: placement.KeyType}, err
	case OwnInstance:
		if event.Kind == Signal {
			return Home{}, badInput("name the run or the instance that %s is for", p.Transitions[transition].Name)
		}
		return Home{Name: event.Run, By: ByRun}, nil
	}
	panic("durable: unknown scope " + placement.Scope)
}

// nameOfKey names the instance of a key. The main key's value stands alone, unless it could be taken for the name of
// another of the model's instances.
func (p *Program) nameOfKey(keyType, value string) string {
	hasOthers := slices.ContainsFunc(p.facts.Placements, func(other Placement) bool {
		return other.Scope != OwnInstance && other.KeyType != keyType
	})
	ambiguous := hasOthers && strings.HasPrefix(value, "@")
	if keyType == p.facts.MainKey && !ambiguous {
		return value
	}
	return "@" + strings.ReplaceAll(keyType, " ", "") + ":" + value
}

// formatKey is the JSON of the key's parameters in an input, joined by commas. A single string has no quotes. The rest
// of the input is not read, so that an event which an earlier version of the model took still shows its key.
func (p *Program) formatKey(transition int, text json.RawMessage) (string, error) {
	text, err := compact("the input", text)
	if err != nil {
		return "", err
	}
	// An input that is no object lacks the key, and readInput then says why.
	var members map[string][]byte
	if len(text) > 0 && text[0] == '{' {
		members = maps.Collect(machine.JSONMembers(text))
	}
	names := scratch(&Instance{})
	var parts []string
	for _, i := range p.facts.Placements[transition].Key {
		param := p.Transitions[transition].Params.Fields[i]
		member, present := members[param.Name]
		if !present {
			member = json.RawMessage("null")
		}
		value, err := machine.ParseJSON(param.Type, member, names)
		if err != nil {
			_, cause := p.readInput(transition, text, scratch(&Instance{}))
			return "", cmp.Or(cause, badInput("the input's %s: %v", param.Name, err))
		}
		parts = append(parts, string(value.AppendJSON(nil, names)))
	}
	name := strings.Join(parts, ",")
	if len(parts) == 1 && name[0] == '"' {
		err = json.Unmarshal([]byte(name), &name)
	}
	return name, err
}

// checkHome refuses a signal that was addressed to this instance, as through one of its runs, and belongs to another.
// The runs that it is meant for would never see it.
func (t *turn) checkHome(transition int) error {
	here := t.in.Home
	if t.event.Home != nil || here == nil || here.By == ByHand || t.facts.Placements[transition].Scope == OwnInstance {
		return nil
	}
	home, err := t.homeOf(transition, *t.event)
	if err != nil || home.Name == here.Name {
		return err
	}
	return badInput("this %s belongs to instance %s, not to %s: send it by the model's file, which finds its instance",
		t.Transitions[transition].Name, home.Name, here.Name)
}
