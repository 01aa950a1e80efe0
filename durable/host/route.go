package host

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
)

// Route finds the instance of a start or a signal, and returns the event with its Home set. begins says that the event
// starts a run, or may create an instance. The model must then be fit for that, or the error is a *compile.BadModel.
// Other signals still reach the instances that such a model has.
func Route(m *compile.Model, event durable.Event, byHand string, begins bool) (durable.Event, error) {
	if begins {
		if err := m.MayBegin(byHand != ""); err != nil {
			return event, err
		}
	}
	home, err := m.Route(event, byHand)
	event.Home = &home
	return event, err
}

// Census is what a Router needs to know of the instances that a host has.
type Census interface {
	// Instances lists those of a model that are not retired. It may leave out any whose By is ByHand or ByRun, and all
	// but one of those with a By that the model StillRoutes.
	Instances(ctx context.Context, m *compile.Model) ([]Listed, error)
	// Log visits the log of a listed instance from its start, and returns an error of visit as it is.
	Log(ctx context.Context, instance string, visit func(durable.Record) error) error
}

// Listed is an instance in a Census.
type Listed struct {
	// Name is the full name, "Model/name".
	Name string
	// By is that of the instance's Home. It is empty for an instance of format 1.
	By string
	// Likeness, unless it is empty, is equal for instances that were split in the same way. Where a look at one shows
	// that none of them can hold anything astray, the others are not read.
	Likeness string
}

// Router keeps events from going to one instance while another holds state that they should see. That comes about when
// an edit, or an upgrade from format 1, changes how a model is split. It is safe for concurrent use.
type Router struct {
	Census Census
	// surveys has the latest *survey for each model's name.
	surveys   sync.Map
	surveying sync.Mutex
}

// Admit returns an error if a routed event must not go to its Home. If the event is the first to go by the model's
// keys, notice is told which state each key gets its own copy of. It may be nil.
func (r *Router) Admit(ctx context.Context, m *compile.Model, home durable.Home, notice func(string)) error {
	if home.IsApart() {
		return nil
	}
	if r.isClear(m, home) {
		return nil
	}
	// Many starts at once must not each list the host's instances.
	r.surveying.Lock()
	defer r.surveying.Unlock()
	if r.isClear(m, home) {
		return nil
	}
	// A refusal rests on a new survey, since the instances in the way may have been retired.
	s, err := takeSurvey(ctx, r.Census, m)
	if err != nil {
		return err
	}
	r.surveys.Store(m.Model, s)
	if strays := s.straysOf(home.Name); len(strays) > 0 {
		return strayError(m, home.Name, strays, s.listed[home.Name])
	}
	if !s.begun && home.KeyType != "" && notice != nil {
		for _, sentence := range compile.Instances(m.Checked) {
			notice(sentence)
		}
	}
	return nil
}

// Forget makes the next event of a model take a new survey. A host calls it when it learns that another process has
// routed events by another version of the model.
func (r *Router) Forget(model string) { r.surveys.Delete(model) }

// isClear reports whether the latest survey of a model found nothing in the way of an instance.
func (r *Router) isClear(m *compile.Model, home durable.Home) bool {
	latest, _ := r.surveys.Load(m.Model)
	known, _ := latest.(*survey)
	return known != nil && known.hash == m.Hash && len(known.straysOf(home.Name)) == 0
}

// strayError advises to go on in a stray only if that has seen all there is: it is the only one, and the instance to
// which the event would go has no past of its own.
func strayError(m *compile.Model, name string, strays []string, exists bool) error {
	missed := m.Model + "/" + strays[0]
	if len(strays) > 1 {
		missed += fmt.Sprintf(" and %d more", len(strays)-1)
	}
	wayOut := "go on in that one with `--instance " + shellWord(strays[0]) + "`"
	if len(strays) > 1 || exists {
		wayOut = "no one instance has seen it all, so use `--instance` only for work that concerns one of them alone"
	}
	return fmt.Errorf("%w: this would go to instance %s/%s, and miss what happened in %s while the model was split in "+
		"another way: %s; or, once nothing in one need be remembered, retire it with `migrate --retire`",
		durable.ErrRefused, m.Model, name, missed, wayOut)
}

// shellWord quotes a name, which came from an input, for a command that a person may copy.
func shellWord(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

var plainWord = regexp.MustCompile(`^[\w@:.,/-]+$`)
