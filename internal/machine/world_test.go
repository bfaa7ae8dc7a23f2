package machine_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const (
	flaky    = "flaky"    // starts the id of a call that is rejected once. Only a step with retry makes one
	brittle  = "brittle"  // is the id of a read that is rejected: always, or in a racy world once
	fallback = "fallback" // is what a step makes of a reply without a ref
)

// A world is the services, the model and the people of one simulated run. What each does follows
// from what it is asked, and not from when, but for passing faults that a run has to get over.
type world struct {
	t       testing.TB
	seed    uint64
	racy    bool
	met     map[string]bool   // what has had its chance of a passing fault
	results map[string]any    // of the writes that took effect, by key
	entries map[string]string // of the bucket, by id
	writes  []string
}

func (w *world) dice(about ...any) *rand.Rand {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, about...)
	return rand.New(rand.NewPCG(w.seed, hash.Sum64()))
}

func (w *world) first(about ...any) bool {
	key := fmt.Sprintln(about...)
	defer func() { w.met[key] = true }()
	return !w.met[key]
}

func (w *world) perform(f *flight) machine.Outcome {
	switch c := f.command.(type) {
	case machine.CallModel:
		return w.think(c, f.cancelled)
	case machine.CallTool:
		return machine.Outcome{Tool: w.serve(c, f.cancelled)}
	case machine.RunCode:
		return machine.Outcome{Code: w.compute(c, f.cancelled), Took: time.Millisecond}
	case machine.Recall:
		return recall(f.cancelled)
	case machine.ReadPlan:
		return readPlan(c)
	default:
		return w.library(f)
	}
}

// compute gives a value that rests on the inputs and the seed, which a crash must not change.
func (w *world) compute(c machine.RunCode, cancelled bool) *machine.CodeOutcome {
	if cancelled || w.dice(c.Source).IntN(6) == 0 {
		return &machine.CodeOutcome{Error: "line 1: no", Log: []string{"trying"}}
	}
	output := c.Source[strings.LastIndex(c.Source, " ")+1:]
	return &machine.CodeOutcome{Values: object{output: fmt.Sprint(w.dice(value.Format(c.Inputs), c.Seed).IntN(1000))}}
}

func subject(arguments map[string]any) string {
	return value.Format(cmp.Or(arguments["id"], arguments["to"], any("")))
}

func (w *world) serve(c machine.CallTool, cancelled bool) tool.Outcome {
	call, id := c.Call, subject(c.Call.Arguments)
	dice := w.dice(c.Step, call.Spec.Name, id)
	result := object{"ref": fmt.Sprint(dice.IntN(1000))}
	if cancelled && call.Writes {
		w.t.Fatalf("the write %s was called off", call.Key)
	}
	if cancelled {
		return tool.Outcome{Status: tool.Unknown, Error: "context canceled"}
	}
	if key, verifies := strings.CutPrefix(id, lookFor); verifies {
		return w.find(key, dice)
	}
	fate, first := dice.IntN(10), w.first(c.Step, call.Spec.Name, id)
	switch {
	case fate == 0, first && strings.HasPrefix(id, flaky), id == brittle && (first || !w.racy):
		return tool.Outcome{Status: tool.Rejected, Error: "no"}
	case first && fate == 1:
		return tool.Outcome{Status: tool.Unsent, Error: "connection refused"}
	case first && (fate == 2 || fate == 4 && w.racy):
		return tool.Outcome{Status: tool.Unknown, Error: "the request was lost"}
	}
	if call.Writes && (w.results[call.Key] == nil || !call.Spec.Idempotent) {
		w.results[call.Key] = result
		w.writes = append(w.writes, fmt.Sprint(c.Step, " ", call.Spec.Name, " ", value.Format(call.Arguments)))
	}
	if first && (fate == 3 || fate == 5 && w.racy) {
		return tool.Outcome{Status: tool.Unknown, Error: "the reply was lost"}
	}
	return tool.Outcome{Status: tool.Done, Result: result}
}

// lookFor starts the id with which shop.get looks for the write of an idempotency key.
const lookFor = "key:"

func (w *world) find(key string, dice *rand.Rand) tool.Outcome {
	switch fate := dice.IntN(6); {
	case fate == 0:
		return tool.Outcome{Status: tool.Unknown, Error: "the service is still down"}
	case fate == 1 || w.results[key] == nil: // a service may show a write late
		return tool.Outcome{Status: tool.Done, Result: object{}}
	}
	return tool.Outcome{Status: tool.Done, Result: w.results[key]}
}

var (
	incidental = regexp.MustCompile(`It is \S+ Carry out|(?s)\nYour last reply.*`)
	planID     = regexp.MustCompile(`f*` + runID + `-\d+`)
	planFailed = regexp.MustCompile(`"summary":"(failed|stopped)`)
)

// think makes its calls in the first turn, and then finishes with a digest of all that it has read.
func (w *world) think(c machine.CallModel, cancelled bool) machine.Outcome {
	fail := func(cause chat.Cause) machine.Outcome {
		return machine.Outcome{Failure: &chat.Failure{Cause: cause, Message: string(cause)}}
	}
	messages := c.Request.Messages
	turn, task := len(messages)/2, c.Step+c.Request.System+incidental.ReplaceAllString(messages[0].Text, "")
	dice := w.dice(task)
	fate, calls := dice.IntN(12), w.wishes(c, dice)
	plans := slices.ContainsFunc(calls, func(call chat.Call) bool { return call.Name == "plan_start" })
	reply := &chat.Reply{Text: "Yes.", Usage: chat.Usage{Calls: 1, InputTokens: 100}}
	switch {
	case cancelled, fate == 0 && turn > 0 && !plans, fate > 7 && turn > 0 && plans && w.racy:
		return fail(chat.Permanent)
	case fate == 1 && w.first(task, turn):
		return fail(chat.Passing)
	case c.Step == "":
	case fate == 2 && w.first(task, turn):
		return fail(chat.CutOff)
	case fate == 3 && w.racy && w.first(task, turn):
		return fail(chat.TooLong)
	case turn == 0 && len(calls) > 0:
		reply.Calls = calls
	case turn < 4 && len(w.again(messages, calls)) > 0 && (!plans || w.dice(task, turn, "again").IntN(3) > 0):
		reply.Calls = w.again(messages, calls)
	case plans && w.racy && turn < 4 && dice.IntN(3) > 0:
		reply.Calls = []chat.Call{{Name: pick(w.dice(task, turn), "plan_stop", "plan_resume", "plan_status"), Arguments: `{"id":"` + planID.FindString(fmt.Sprint(messages[2].Results)) + `"}`}}
	case fate == 4, fate == 5 && turn < 2:
		reply.Calls = []chat.Call{{Name: "finish", Arguments: `{"fields":{"wrong":1}}`}}
	default:
		reply.Calls = []chat.Call{w.finish(c.Request, task, len(calls) > 0)}
	}
	return machine.Outcome{Reply: reply}
}

// again returns those of the first turn's flows and plans that the model has just heard to fail.
func (w *world) again(messages []chat.Message, calls []chat.Call) []chat.Call {
	last := messages[len(messages)-1]
	return slices.DeleteFunc(slices.Clone(calls), func(call chat.Call) bool {
		if call.Name == "plan_start" {
			return !w.racy || !planFailed.MatchString(fmt.Sprint(last.Results, last.Text))
		}
		return !strings.HasPrefix(call.Name, "fs") || !slices.ContainsFunc(last.Results, func(r chat.Result) bool { return r.Name == call.Name && r.IsError })
	})
}

func (w *world) wishes(c machine.CallModel, dice *rand.Rand) (calls []chat.Call) {
	var passedOn []any
	for _, offer := range c.Request.Tools {
		if name := strings.Replace(offer.Name, "_", ".", 1); strings.HasPrefix(name, "shop.") || name == "plan.start" && !strings.Contains(c.Step, "/plan/") {
			passedOn = append(passedOn, name)
		}
	}
	for _, offer := range c.Request.Tools {
		if offer.Name == "finish" || offer.Name == "read_file" || strings.HasPrefix(offer.Name, "plan_") && offer.Name != "plan_start" || dice.IntN(3) == 0 {
			continue
		}
		id := fmt.Sprint(dice.IntN(1000))
		arguments := object{"id": id}
		switch offer.Name {
		case "ask_user", "tell_user":
			arguments = object{"question": id, "message": id}
		case "search_knowledge", "read_skill", "search_bucket", "add_to_bucket":
			arguments = object{"query": id, "name": "tone", "bucket": "notes", "text": c.Step + " " + id}
		case "plan_start":
			nodes := []any{object{"id": "p", "task": id, "tools": append([]any{}, passedOn...)}, object{"id": "q", "task": id, "deps": []any{"p"}[:dice.IntN(2)]}}
			arguments = object{"nodes": nodes, "background": dice.IntN(3) > 0}
		}
		calls = append(calls, chat.Call{Name: offer.Name, Arguments: value.Format(arguments)})
	}
	return calls
}

func (w *world) finish(r chat.Request, task string, called bool) chat.Call {
	if called && len(r.Messages) > 2 {
		for _, result := range r.Messages[2].Results {
			if result.Name != "plan_start" { // it holds an id that counts events
				task += result.Text
			}
		}
	}
	digest, fields := fmt.Sprint(w.dice(task).IntN(1000)), object{}
	if strings.Contains(r.System, "\n- a (") {
		fields["a"] = digest
	}
	if strings.Contains(r.System, "\n- log (") {
		fields["log"] = []any{digest}
	}
	return chat.Call{Name: "finish", Arguments: value.Format(object{"fields": fields, "answer": digest})}
}

// opinion returns the next answer to a request, or false if people let it expire. Result is that of
// a doubted write which was made. Only in a racy world do people get that wrong, or leave it out.
func (w *world) opinion(r *journal.Request, result any) (journal.Answer, bool) {
	answer := journal.Answer{Decision: journal.Approve}
	about := subject(r.Arguments)
	if r.Kind != journal.Doubt {
		about += r.Message
	}
	fate := w.dice(r.Step, r.Kind, about).IntN(10)
	switch {
	case r.Made:
		answer.Decision, answer.Result = journal.Done, result
	case r.Kind == journal.Doubt && w.racy && fate < 2:
		answer.Decision = journal.Fail
	case r.Kind == journal.Doubt && w.racy && fate < 5:
		answer.Decision = journal.Done
	case r.Kind == journal.Doubt && result != nil && (!w.racy || fate < 8):
		answer.Decision, answer.Result = journal.Done, result
	case r.Kind == journal.Doubt:
		answer.Decision = journal.Retry
	case fate == 0:
		return answer, false
	case fate == 1:
		answer.Decision = journal.Deny
	case r.Kind == journal.Question:
		answer.Decision, answer.Text = journal.Reply, "Yes."
	case fate < 4 && r.Tool != "" && r.Edits == 0 && len(r.Signatures)+1 >= r.Quorum:
		answer.Arguments = object{"amount": json.Number("7")}
	case r.Form != nil && (fate < 8 || r.Arguments["a"] == nil): // the engine refuses a confirmation that leaves it empty
		answer.Arguments = object{"a": "corrected"}
	}
	return answer, true
}
