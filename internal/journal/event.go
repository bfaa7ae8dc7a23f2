// Package journal holds the events of a run and their stored form.
//
// An event records an outcome: the value set, the path taken, the call made. Reading an old journal
// therefore decides nothing again.
package journal

import (
	"encoding/json"
	"strconv"
	"time"

	"pawl/internal/chat"
	"pawl/internal/evidence"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// An Event is one entry of a run's journal.
type Event struct {
	Seq int // from 1
	At  time.Time
	// Of is the Seq of the event that opened the branch, step, call or request that this one is about.
	Of   int
	Body Body
}

// Root is the Of of an event about the run as a whole.
const Root = 1

// A Body is a pointer to one of the types in this file.
type Body any

// A Status says how a run, step or call stands.
type Status string

// The statuses.
const (
	Running   Status = "running"
	Waiting   Status = "waiting"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Denied    Status = "denied"
	Stopped   Status = "stopped"
	Discarded Status = "discarded" // runs only
	Skipped   Status = "skipped"   // tasks only
	Refused   Status = "refused"   // calls only: never made, by Pawl's own decision
)

// Ended reports whether nothing more happens unless someone resumes.
func (s Status) Ended() bool { return s != Running && s != Waiting }

// An Error says why a run, step or call did not succeed.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Step    string `json:"step,omitempty"`
	Status  int    `json:"status,omitempty"` // of the HTTP reply that failed a call
	// Aborted is set on a cause that was handled by a path which then led to abort. It says how.
	Aborted string `json:"aborted,omitempty"`
}

// Value returns the error as error() gives it.
func (e *Error) Value() map[string]any {
	return map[string]any{"step": e.Step, "code": e.Code, "message": e.Message, "status": json.Number(strconv.Itoa(e.Status))}
}

// A Write fills a field, adds entries to one that collects, or marks it as having no value.
type Write struct {
	Field  string     `json:"field"`
	Value  any        `json:"value,omitempty"` // the list of new entries, if the field collects
	Mark   value.Mark `json:"mark,omitempty"`
	Reason string     `json:"reason,omitempty"`

	// Uploads are the bytes of the files that a start brings, by id. They are stored with the run, beside its journal.
	Uploads map[string][]byte `json:"-"`
}

// RunStarted is the first event.
type RunStarted struct {
	Test    bool    `json:"test,omitempty"` // it writes nothing, asks only its starter and skips its waits
	Mocks   *Mocks  `json:"mocks,omitempty"`
	Starter string  `json:"starter,omitempty"` // empty if no person started it
	ByHand  bool    `json:"by_hand,omitempty"` // someone is watching
	Fields  []Write `json:"fields,omitempty"`
	Filter  bool    `json:"filter,omitempty"`  // the trigger's filters apply
	Discard string  `json:"discard,omitempty"` // why the event is discarded unjudged
	Fork    string  `json:"fork,omitempty"`    // the run that Fields were taken from
	Origin  Origin  `json:"origin,omitzero"`   // of a fork
	From    string  `json:"from,omitempty"`    // the first step, if not the trigger's
	Until   string  `json:"until,omitempty"`   // the top-level step before which a test run stops

	// Evaluation is the one that this test run is a case of. It asks nobody, and ends where it would have to.
	Evaluation string `json:"evaluation,omitempty"`
	Model      string `json:"model,omitempty"` // of a case: it takes the place of every model that the workflow names

	// Files are those beside the file fields': in a webhook's payload, or all of a fork's origin's.
	Files []tool.File `json:"files,omitempty"`
	// Uploads are the bytes of the new ones among those, and of the files in mocks. See Write.
	Uploads map[string][]byte `json:"-"`

	Request *HookRequest `json:"request,omitempty"` // of a webhook's run, and of its forks

	Chat   Chat   `json:"chat,omitzero"`    // of a message's run, and of its forks
	Secret string `json:"secret,omitempty"` // from which the addresses of callback() and of a visitor's page follow
	// Visitor says that whoever sent its form has a page, at which they are asked and answered.
	Visitor bool `json:"visitor,omitempty"`

	// Seen is what an outside agent had been told before it chose the run's values, oldest first. See evidence.Narrow.
	Seen []evidence.Source `json:"seen,omitempty"`

	Chain tool.Chain `json:"chain,omitzero"` // the runs that led to this one
	// AutomaticSenders are the addresses at which an answer would reach the program that sent its mail.
	AutomaticSenders []string `json:"automatic_senders,omitempty"`
}

// RunEnded ends a run, until it is resumed.
type RunEnded struct {
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	Error  *Error `json:"error,omitempty"`
	By     string `json:"by,omitempty"`
}

// RunResumed takes up whatever an ended run left unfinished.
type RunResumed struct {
	By string `json:"by,omitempty"`
}

// BranchStarted starts a task, an item, a flow or a plan, or takes a failed one up again.
type BranchStarted struct {
	Fields []Write            `json:"fields,omitempty"` // of a called workflow
	Index  int                `json:"index,omitempty"`  // of the task or item
	Value  any                `json:"value,omitempty"`  // the item, or the flow's input
	Mark   value.Mark         `json:"mark,omitempty"`
	Plan   *workflow.Workflow `json:"plan,omitempty"`
	// Continues is the failed branch of an earlier call, which this call goes on with.
	Continues int `json:"continues,omitempty"`
}

// BranchEnded ends a task, an item, a flow or a plan.
type BranchEnded struct {
	Status Status `json:"status"`
	Error  *Error `json:"error,omitempty"`
}

// PlanResumed takes up a plan's unfinished tasks.
type PlanResumed struct{}

// StepStarted starts one pass of a step.
type StepStarted struct {
	Step string `json:"id"`
}

// StepAdmitted says that a step's `when` held and its approval was given.
type StepAdmitted struct{}

// Granted freezes what a pass may call.
type Granted struct {
	Grant tool.Grant   `json:"grant,omitempty"`
	Keys  tool.Buckets `json:"keys,omitempty"` // the buckets in which an agent is held to one key
}

// Listed freezes the list of a for_each, which was within the limit of its time.
type Listed struct {
	Items []any      `json:"items"`
	Mark  value.Mark `json:"mark,omitempty"`
}

// StepFailing holds a failure back until the writes of the step's plans have an outcome.
type StepFailing struct {
	Error *Error `json:"error"`
}

// StepEnded ends a pass.
type StepEnded struct {
	Status Status     `json:"status"`
	Next   string     `json:"next,omitempty"`
	Rule   int        `json:"rule,omitempty"`  // of a condition, the one that matched, counted from 1
	Spent  bool       `json:"spent,omitempty"` // the loop's rounds are used up, so Next is on_limit
	Writes []Write    `json:"writes,omitempty"`
	Answer string     `json:"answer,omitempty"`
	Mark   value.Mark `json:"mark,omitempty"` // of Answer
	Error  *Error     `json:"error,omitempty"`

	FailedItems int       `json:"failed_items,omitempty"` // that a for_each has skipped
	Response    *Response `json:"response,omitempty"`     // of the first respond step of its run
	TimedOut    bool      `json:"timed_out,omitempty"`    // a wait has taken on_timeout
}

// TimerSet puts a step or call to sleep.
type TimerSet struct {
	Until time.Time `json:"until"`
	Retry *Error    `json:"retry,omitempty"` // the step failed with this, and is then tried again
}

// TimerFired wakes it.
type TimerFired struct{}

// Retrieved holds what the search of an agent's knowledge found at the start of a pass.
type Retrieved struct {
	Text string `json:"text"`
}

// Briefed opens an agent's conversation.
type Briefed struct {
	System string     `json:"system"`
	Prompt string     `json:"prompt"`
	Room   int        `json:"room,omitempty"` // the most characters that are shown of any text
	Mark   value.Mark `json:"mark,omitempty"`
	File   bool       `json:"file,omitempty"` // the prompt holds the text of the step's only file
}

// Prompted adds Pawl's own words to an agent's conversation.
type Prompted struct {
	Text   string     `json:"text"`
	Mark   value.Mark `json:"mark,omitempty"`
	Repair bool       `json:"repair,omitempty"` // it answers a reply that left outputs unfilled
	Plan   int        `json:"plan,omitempty"`   // it is the summary of this branch
}

// Shortened makes a conversation fit the model's window.
type Shortened struct {
	Turns      int `json:"turns"`             // the results of this many old turns shrink to their beginning
	Dropped    int `json:"dropped,omitempty"` // of those, this many shrink to a list of their calls
	Characters int `json:"characters"`        // and no text is shown past this length
}

// ModelReplied holds a model's reply.
type ModelReplied struct {
	chat.Reply
	Took time.Duration `json:"took"`
}

// ModelFailed holds a model call that gave no reply.
type ModelFailed struct {
	chat.Failure
	Took time.Duration `json:"took"`
}

// CallOpened is an action's or a model's wish to use a tool.
type CallOpened struct {
	Index     int            `json:"index,omitempty"` // among the calls of the model's reply
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments,omitempty"`
	External  []string       `json:"external,omitempty"` // the arguments made from external content

	Verifies *tool.Binding `json:"verifies,omitempty"` // set for a read that looks for the write of the call that holds it
}

// CallSent is the intent to make a writing call. It is on disk before the call leaves.
type CallSent struct {
	Key    string    `json:"key"`
	SendBy time.Time `json:"send_by"` // its owner does not send it later than this
	// Recipients are the digests of those that it goes to, which are then no longer new to the workflow.
	Recipients []string `json:"recipients,omitempty"`
	Under      *Under   `json:"under,omitempty"` // set if an allowance stands for its approval
}

// CallMissed is an attempt that settled nothing.
type CallMissed struct {
	Status tool.Status   `json:"status"`
	Error  string        `json:"error,omitempty"`
	Code   int           `json:"code,omitempty"` // the status of the HTTP reply
	Took   time.Duration `json:"took,omitempty"`
	Wait   time.Duration `json:"wait,omitempty"` // that the service has asked for
	// Until this time, a process that lost the run may still send the attempt.
	Until time.Time `json:"until,omitzero"`
}

// CallEnded settles a call.
type CallEnded struct {
	Status Status        `json:"status"`
	Result any           `json:"result,omitempty"`
	Mark   value.Mark    `json:"mark,omitempty"`  // of Result or Error
	Image  *chat.Image   `json:"image,omitempty"` // a stored file that the model is shown with the result
	Error  *Error        `json:"error,omitempty"`
	Took   time.Duration `json:"took,omitempty"`

	Files []value.Stored `json:"files,omitempty"` // those in Result that the call fetched or made

	VerifiedBy string `json:"verified_by,omitempty"` // the read that found a doubted write, and gave Result
}

// CodeRan is one execution of a step's code. What it returned is in the StepEnded that follows.
type CodeRan struct {
	Log  []string      `json:"log,omitempty"`
	Took time.Duration `json:"took"`
}

// Told is an agent's message to whoever watches the run.
type Told struct {
	Message string `json:"message"`
}

// RequestOpened asks a person.
type RequestOpened struct {
	Request Request `json:"request"`
	// Evidence is for developers. It has the arguments of which there is more to tell than the request does.
	Evidence evidence.ByArgument `json:"evidence,omitempty"`
}

// RequestAnswered holds one answer. Under a quorum, a request may stay open after it.
type RequestAnswered struct {
	Answer
	Mocked bool `json:"mocked,omitempty"`
}

// RequestWithdrawn closes a request whose run or plan was stopped.
type RequestWithdrawn struct{}

// Mocked says that what follows comes from a test's mock.
type Mocked struct {
	Key string `json:"key"` // which list of mocks
}
