package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
)

// survey knows a model's strays: the instances that hold events which the model would now send elsewhere.
type survey struct {
	// hash is that of the model for which it was taken.
	hash string
	// strays has the names of those instances, by the name of the instance that the events would go to.
	strays map[string][]string
	// listed has the names of the instances in the census.
	listed map[string]bool
	// begun says that some instance was made as the model would make it.
	begun bool
}

// anyKey stands in survey.strays for every keyed instance. No instance has this name.
const anyKey = ""

func (s *survey) straysOf(name string) []string {
	strays := slices.Clone(s.strays[name])
	if name != durable.SharedName {
		strays = append(strays, s.strays[anyKey]...)
	}
	return slices.DeleteFunc(strays, func(stray string) bool { return stray == name })
}

// takeSurvey reads the logs of the instances that another routing made, and routes their events again.
func takeSurvey(ctx context.Context, census Census, m *compile.Model) (*survey, error) {
	instances, err := census.Instances(ctx, m)
	if err != nil {
		return nil, err
	}
	s := &survey{hash: m.Hash, strays: map[string][]string{}, listed: map[string]bool{}}
	harmless := map[string]bool{}
	for _, listed := range instances {
		name := strings.TrimPrefix(listed.Name, m.Model+"/")
		s.listed[name] = true
		inPlace := m.StillRoutes(listed.By)
		s.begun = s.begun || inPlace
		if inPlace || listed.By == durable.ByHand || listed.By == durable.ByRun || harmless[listed.Likeness] {
			continue
		}
		r := rerouting{model: m, name: name}
		targets, err := r.read(ctx, census)
		if errors.Is(err, errNamedByHand) || errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, target := range targets {
			s.strays[target] = append(s.strays[target], r.name)
		}
		if len(targets) == 0 && listed.Likeness != "" && r.clearsSimilarInstances() && !r.wasRetired {
			harmless[listed.Likeness] = true
		}
	}
	return s, nil
}

// errNamedByHand stops the reading of an instance that somebody meant as a separate world.
var errNamedByHand = errors.New("the instance was named by hand")

// rerouting works out where a model would send the events that one instance has had.
type rerouting struct {
	model *compile.Model
	name  string
	// home is how the instance was chosen. It is nil until the first event has been read.
	home *durable.Home
	// pending is an event whose own entry is still to come.
	pending *durable.Event
	// lasting has the targets of the events that left something behind, and open those of the runs that have not ended.
	lasting map[string]bool
	open    map[string]string
	// wasRetired says that the instance has given up what some of its runs left behind.
	wasRetired bool
	// stayed says that some event would come to this instance again.
	stayed bool
	// byChance says that an event may only seem to, as its input has a part of the instance's name twice.
	byChance bool
}

// clearsSimilarInstances reports whether, given that this instance is no stray, the others with its Likeness need not
// be read, though they may have had other events. That holds if no event can leave anything behind, or if the model
// has only one type of key and this instance turned out to have it.
func (r *rerouting) clearsSimilarInstances() bool {
	kinds := map[string]bool{}
	remembers := false
	for _, placement := range r.model.Routing().Placements {
		if placement.Scope != durable.OwnInstance {
			kinds[placement.KeyType] = true
			remembers = remembers || placement.Remembered
		}
	}
	return r.name != durable.SharedName && (!remembers || r.stayed && !r.byChance && len(kinds) == 1)
}

// read returns the other instances that should know of something in this one.
func (r *rerouting) read(ctx context.Context, census Census) ([]string, error) {
	r.lasting = map[string]bool{}
	r.open = map[string]string{}
	err := census.Log(ctx, r.model.Model+"/"+r.name, r.visit)
	for _, target := range r.open {
		r.lasting[target] = true
	}
	delete(r.lasting, r.name)
	return slices.Collect(maps.Keys(r.lasting)), err
}

func (r *rerouting) visit(record durable.Record) error {
	entry, err := record.Entry()
	if err != nil {
		return err
	}
	if cause := entry.Cause; cause != nil && (cause.Kind == durable.Start || cause.Kind == durable.Signal) {
		if r.home == nil {
			r.home = cmp.Or(cause.Home, homeInFormat1(r.name, *cause))
		}
		if r.home.By == durable.ByHand {
			return errNamedByHand
		}
		r.pending = cause
	}
	if r.pending != nil && entry.Name != "" {
		// An event may leave out the name of the only flow or action, and its own entry does not.
		r.pending.Name = cmp.Or(r.pending.Name, entry.Name)
		r.reroute(*r.pending)
		r.pending = nil
	}
	if entry.Kind == durable.EntryRetired {
		clear(r.lasting)
		r.home = nil
		r.wasRetired = true
	}
	if entry.Kind == durable.EntryEnded {
		delete(r.open, entry.Run)
	}
	return nil
}

func (r *rerouting) reroute(event durable.Event) {
	placement, known := r.model.PlacementOf(event)
	if known && placement.Scope == durable.OwnInstance {
		return
	}
	home, err := r.model.Route(event, "")
	r.stayed = r.stayed || err == nil && home.Name == r.name
	r.byChance = r.byChance || repeatsKey(event.Input, r.name)
	switch {
	case err != nil:
		r.assumeTheWorst(placement)
	case placement.Remembered:
		r.lasting[home.Name] = true
	case event.Kind == durable.Start:
		r.open[event.Run] = home.Name
	}
}

// repeatsKey reports whether two members of an input have one value that may be in an instance's name. Such an input
// does not show which of them the key was.
func repeatsKey(input json.RawMessage, name string) bool {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(input, &members) // An event with no input has no members.
	seen := map[string]bool{}
	for _, member := range members {
		value := string(member)
		_ = json.Unmarshal(member, &value) // A name has a single string without its quotes, and all else as JSON.
		inName := strings.Contains(name, value) || strings.Contains(name, string(member))
		if inName && seen[value] {
			return true
		}
		seen[value] = true
	}
	return false
}

// assumeTheWorst deals with an event that the model no longer takes, as when its flow or its key was renamed. The
// placement is zero if the model has no such flow or action.
func (r *rerouting) assumeTheWorst(placement durable.Placement) {
	// Format 1 did not record the type of a key.
	wasKeyed := r.name != durable.SharedName && r.home.By != durable.ByRun
	hasItsKey := func(other durable.Placement) bool { return other.KeyType == r.home.KeyType }
	sameKey := wasKeyed && (r.home.KeyType == "" || slices.ContainsFunc(r.model.Routing().Placements, hasItsKey))
	if placement.Scope == durable.KeyedInstance && r.home.KeyType != "" {
		sameKey = placement.KeyType == r.home.KeyType
	}
	r.stayed = r.stayed || sameKey
	if !sameKey {
		r.lasting[anyKey] = true
	}
	isShared := func(other durable.Placement) bool { return other.Scope == durable.SharedInstance }
	if placement.Scope != durable.KeyedInstance && slices.ContainsFunc(r.model.Routing().Placements, isShared) {
		r.lasting[durable.SharedName] = true
	}
}

// homeInFormat1 tells from an instance's name and its first event how it was chosen, which format 1 did not record.
// It named an instance by its run, by the values of a key, or by hand.
func homeInFormat1(name string, first durable.Event) *durable.Home {
	home := &durable.Home{Name: name}
	if name == first.Run {
		home.By = durable.ByRun
		return home
	}
	var input map[string]any
	_ = json.Unmarshal(first.Input, &input) // An event with no input has no values.
	// An optional parameter that is left out is null.
	values := append(slices.Collect(maps.Values(input)), nil)
	isNoValue := func(part any) bool {
		return !slices.ContainsFunc(values, func(value any) bool { return reflect.DeepEqual(value, part) })
	}
	var parts []any
	isList := json.Unmarshal([]byte("["+name+"]"), &parts) == nil
	if isNoValue(name) && (!isList || slices.ContainsFunc(parts, isNoValue)) {
		home.By = durable.ByHand
	}
	return home
}
