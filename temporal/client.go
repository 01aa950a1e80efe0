package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

// ClientOptions configure a client.
type ClientOptions struct {
	TaskQueue string
	// Check bounds the search of a model, which a client makes before its first instance of it.
	Check compile.CheckOptions
	// AuditKey is the workers' key, which only Verify needs.
	AuditKey []byte
	// ContinueAfter makes new instances continue as new after so many events, at least 50, and not only when
	// Temporal suggests it.
	ContinueAfter int
	// DataConverter must be that of the Temporal client, if it has its own.
	DataConverter converter.DataConverter
}

// Client starts, signals and inspects runs. It is safe for concurrent use. An instance is named "Model/name", which is
// its workflow's id but for percent-encoding. When a context ends only the waiting stops: a run that was accepted goes on.
type Client struct {
	temporal client.Client
	options  ClientOptions
	checking sync.Mutex
	passed   sync.Map // by hash
	marked   sync.Map // the ids of the routings' markers
	router   host.Router
}

// NewClient makes a client on a connection, which stays the caller's to close.
func NewClient(c client.Client, options ClientOptions) *Client {
	options.TaskQueue = cmp.Or(options.TaskQueue, DefaultTaskQueue)
	if options.ContinueAfter > 0 {
		options.ContinueAfter = max(options.ContinueAfter, 50)
	}
	made := &Client{temporal: c, options: options}
	made.router.Census = census{made}
	return made
}

// InstanceOf is the name by which a client knows the instance of a run.
func InstanceOf(run host.Run) string { return run.FullInstance() }

// Start starts a run, and waits until it has ended, is parked or is frozen. How it stands is no error.
// A request's Key holds within its instance, and for a flow with no key within its model.
func (c *Client) Start(ctx context.Context, m *compile.Model, request host.Request) (*host.Outcome, error) {
	return c.start(ctx, m, request, true)
}

// Submit is Start, but returns how the run stands as soon as it is stored.
func (c *Client) Submit(ctx context.Context, m *compile.Model, request host.Request) (*host.Outcome, error) {
	return c.start(ctx, m, request, false)
}

func (c *Client) start(ctx context.Context, m *compile.Model, request host.Request, wait bool) (*host.Outcome, error) {
	s := sending{model: m, create: true, detached: !wait}
	var err error
	s.Event, err = host.Route(m, request.Event(host.NewID()), request.Instance, true)
	if err != nil {
		return nil, err
	}
	if err := host.Prepare(m, &s.Event, false); err != nil {
		return nil, err
	}
	home := s.Event.Home
	name := home.Name
	s.single = home.By == durable.ByRun
	if s.single {
		name = ""
	}
	if request.Key != "" {
		s.Event.Run = keyedRunID(m.Model, name, request.Key)
		s.Digest = request.Digest(m)
	}
	home.Name = cmp.Or(name, s.Event.Run)
	s.instance = m.Model + "/" + home.Name
	if request.Accepted != nil {
		s.accepted = func() { request.Accepted(s.Event.Run) }
	}
	earlier, err := c.servedElsewhere(ctx, m, request, s.single)
	if err != nil {
		return nil, err
	}
	var answer *status
	if earlier != nil {
		s.instance = InstanceOf(*earlier)
		s.Event.Run = earlier.ID
		answer, err = c.join(ctx, s)
	} else if err = c.router.Admit(ctx, m, *home, request.Notice); err == nil {
		answer, err = c.sendOn(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	outcome, err := answer.outcome(s.instance, s.Event.Run)
	if err != nil {
		return nil, err
	}
	if answer.Digest != s.Digest {
		return nil, failure(durable.ErrBadInput,
			"the request key %q belongs to run %s, which was asked for with another flow or input",
			request.Key, outcome.ID)
	}
	if request.Key != "" {
		outcome, err = c.latestRetry(ctx, outcome, wait)
	}
	if err != nil {
		return nil, err
	}
	outcome.Request = request.Key
	return outcome, nil
}

// servedElsewhere finds the run that a request's key began before an edit or an upgrade gave its flow an instance of
// its own, or took that away. It returns nil if there is none.
func (c *Client) servedElsewhere(ctx context.Context, m *compile.Model, request host.Request, single bool) (*host.Run, error) {
	if request.Key == "" || request.Instance != "" {
		return nil, nil
	}
	name := ""
	if single {
		name = durable.SharedName
	}
	run := keyedRunID(m.Model, name, request.Key)
	answer, err := c.follow(ctx, m.Model+"/"+cmp.Or(name, run), question{Run: run}, &status{}, false)
	if errors.Is(err, host.ErrNotFound) {
		return nil, nil
	}
	if err != nil || len(answer.Runs) == 0 {
		return nil, err
	}
	// Another flow may use the same key in its own instance.
	if request.Flow != "" && request.Flow != answer.Runs[0].Flow {
		return nil, nil
	}
	return &answer.Runs[0], nil
}

// join follows a run that has been started already.
func (c *Client) join(ctx context.Context, s sending) (*status, error) {
	if s.accepted != nil {
		s.accepted()
	}
	return c.follow(ctx, s.instance, question{Run: s.Event.Run}, &status{}, !s.detached)
}

// keyedRunID derives a run's id from its request key, so that a repeated request names the same run, and for a run
// with an instance of its own the same workflow. Stored histories depend on its form.
func keyedRunID(model, instance, key string) string {
	parts := pack([][]byte{[]byte(model), []byte(instance), []byte(key)})
	return fmt.Sprintf("%.12x", sha256.Sum256(parts))
}

// Signal fires an action, and waits for the runs that it frees. The error wraps durable.ErrRefused if the action is
// not possible. A signal with no Model names its Instance in full. Run is not enough to find one.
func (c *Client) Signal(ctx context.Context, signal host.Signal) (*host.Signalled, error) {
	s := sending{instance: signal.Instance, model: signal.Model, create: signal.Create && signal.Model != nil}
	s.Event = signal.Event()
	if signal.Model != nil {
		event, err := host.Route(signal.Model, s.Event, signal.Instance, s.create)
		if err != nil {
			return nil, err
		}
		if err := c.router.Admit(ctx, signal.Model, *event.Home, nil); err != nil {
			return nil, err
		}
		s.Event = event
		s.instance = signal.Model.Model + "/" + event.Home.Name
	}
	if signal.Key != "" {
		// A repeat is the same command in another update, so that it is told how things stand now.
		s.ID = fmt.Sprintf("%.12x", sha256.Sum256([]byte(signal.Key)))
		s.Sender = rand.Text()
		s.Digest = signal.Digest(s.instance)
	}
	answer, err := c.sendOn(ctx, s)
	if errors.Is(err, host.ErrNotFound) && signal.Model != nil {
		return nil, host.SignalNotStored(err)
	}
	if err != nil {
		return nil, err
	}
	if answer.Receipt.ID != "" && answer.Receipt.Digest != s.Digest {
		return nil, host.SignalKeyTaken(signal.Key)
	}
	if answer.Receipt.Refusal != "" {
		return nil, failure(durable.ErrRefused, "%s", answer.Receipt.Refusal)
	}
	if answer.Receipt.ID == "" {
		return nil, fmt.Errorf("the signal was accepted, "+
			"and instance %s has had too many since to say what came of it: see its log", s.instance)
	}
	return &host.Signalled{
		Action: answer.Receipt.Name, Queued: answer.Receipt.Queued > 0, Standing: answer.Standing, Runs: answer.Runs,
		Hash: answer.Hash, Repeated: answer.Receipt.Sender != s.Sender,
	}, nil
}

// Resume goes on with a frozen run, and waits as Start does. A call whose outcome is unknown needs an answer.
func (c *Client) Resume(ctx context.Context, instance, run string, answer host.Answer) (*host.Outcome, error) {
	return c.sendToRun(ctx, instance, answer.Event(run))
}

// Cancel drops a run. If its call is in flight, it waits for the result first.
func (c *Client) Cancel(ctx context.Context, instance, run string) (*host.Outcome, error) {
	return c.sendToRun(ctx, instance, durable.Event{Kind: durable.Cancel, Run: run})
}

func (c *Client) sendToRun(ctx context.Context, instance string, event durable.Event) (*host.Outcome, error) {
	answer, err := c.send(ctx, sending{instance: instance, command: command{Event: event}})
	if err != nil {
		return nil, err
	}
	return answer.outcome(instance, event.Run)
}
