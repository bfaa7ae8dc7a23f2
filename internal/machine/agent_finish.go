package machine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// finishOffer requires what the step cannot do without, in the order in which a model is to write it.
func (a *agent) finishOffer() chat.Tool {
	var properties, required []string
	outputs := a.step.Agent.Output
	if len(outputs) > 0 {
		values := make([]string, len(outputs))
		for i, name := range outputs {
			values[i] = string(value.Encode(name)) + ":" + string(value.Encode(outputSchema(a.chain.fields.declared[name])))
		}
		required = append(required, "fields")
		properties = append(properties,
			`"fields":{"type":"object","properties":{`+strings.Join(values, ",")+`},"required":`+string(value.Encode(outputs))+`}`,
			`"no_value":{"type":"object","description":"For each field that is null: why","additionalProperties":{"type":"string"}}`)
	}
	properties = append(properties, `"answer":{"type":"string","description":"Your answer, or a sentence on what you did"}`)
	if len(outputs) == 0 || a.step.Next == "" || a.step.Next == workflow.End {
		required = append(required, "answer")
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":` + string(value.Encode(required)) + `}`
	return chat.Tool{Name: finishTool, Description: "End this step.", Schema: json.RawMessage(schema), Ends: true}
}

// outputSchema allows null. It leaves the field's description out, which is in the brief.
func outputSchema(field *value.Field) map[string]any {
	schema := (&value.Field{Type: field.Type, Options: field.Options, Schema: field.Schema, Collect: field.Collect}).JSONSchema()
	if field.Type == value.File {
		schema = fileChoice(field)
	}
	return map[string]any{"anyOf": []any{schema, map[string]any{"type": "null"}}}
}

func fileChoice(field *value.Field) map[string]any {
	name := map[string]any{"type": "string", "description": "The name of one of your input files, or of one that a tool has returned"}
	if field.Collect {
		return map[string]any{"type": "array", "items": name}
	}
	return name
}

// finish acts on a turn's call of finish, and reports whether the pass is over.
func (a *agent) finish(t *turn, index int, news bool) bool {
	err := failure(codeRefused, "not finished: read what has come back since, then call finish again")
	if !news && !slices.ContainsFunc(t.calls, worthReading) {
		var arguments map[string]any
		var writes []journal.Write
		if arguments, err = parseArguments(t.reply.Calls[index].Arguments); err == nil {
			writes, err = a.outputs(arguments)
		}
		if err == nil {
			answer := t.reply.Text
			if given := arguments["answer"]; given != nil && given != "" {
				answer = value.Format(given)
			}
			a.succeed(writes, answer, a.outputMark())
			return true
		}
	}
	a.emit(&journal.CallOpened{Index: index, Tool: finishTool})
	t.calls[index].refuse(err.Code, "%s", err.Message)
	return err.Code == codeOutput && a.beyondRepair(err.Message)
}

// worthReading reports whether a call made beside finish may change what the model has to say.
func worthReading(c *call) bool {
	if c == nil || c.name == finishTool {
		return false
	}
	asAsked := c.status == journal.Succeeded && !c.edited()
	return !asAsked || !c.writes && c.name != tellTool && c.name != entryTool || c.current()[tool.OnceParameter] == true && c.spec != nil && c.spec.Bucket
}

// conclude acts on a plain reply, and reports whether the pass is over.
func (a *agent) conclude(reply *chat.Reply) bool {
	outputs := a.step.Agent.Output
	if len(outputs) == 0 && !a.speaksOfACall(reply) {
		a.succeed(nil, reply.Text, a.outputMark())
		return true
	}
	spent, next := a.repairs >= maxRepairs, "give your answer"
	if len(outputs) > 0 {
		next = "call finish with " + strings.Join(outputs, ", ")
	}
	a.emit(&journal.Prompted{Text: "You called no tool, so nothing has happened. Make any call that you need, then " + next + ".", Repair: true})
	return spent && a.beyondRepair("it replied without calling finish")
}

// speaksOfACall reports whether a first reply writes a call out in place of making it.
func (a *agent) speaksOfACall(reply *chat.Reply) bool {
	if len(a.turns) > 1 || reply.Model == mockModel {
		return false
	}
	for name := range a.toolTable().real {
		if strings.Contains(reply.Text, name+"(") || strings.Contains(reply.Text, name) && strings.Contains(reply.Text, "{") {
			return true
		}
	}
	return false
}

// badFinish reports whether a turn, which must be over, called finish with outputs that were wrong or missing.
func (t *turn) badFinish() bool {
	return t != nil && slices.ContainsFunc(t.calls, func(c *call) bool { return c.name == finishTool && c.err.Code == codeOutput })
}

// repair counts a reply of the wrong form. The model's replies are constrained for the rest of the run.
func (a *agent) repair() {
	a.repairs++
	if a.m.repaired == nil {
		a.m.repaired = map[string]bool{}
	}
	a.m.repaired[a.step.Agent.Model] = true
}

func (a *agent) beyondRepair(problem string) bool {
	if a.repairs >= maxRepairs {
		model := cmp.Or(a.step.Agent.Model, "default")
		a.fail(failure(codeOutput, "the model did not fill the outputs, even after %d repairs: %s "+
			"(leave models.%s.tool_calls out of pawl.yaml and use a server that enforces a reply's schema, or give the step a larger model)", maxRepairs, problem, model))
	}
	return a.repairs >= maxRepairs
}

// outputs checks the arguments of finish, and names every problem at once.
func (a *agent) outputs(arguments map[string]any) ([]journal.Write, *journal.Error) {
	outputs := a.step.Agent.Output
	var problems []string
	part := func(key string) map[string]any {
		given := arguments[key]
		if text, ok := given.(string); ok {
			given, _ = value.Decode([]byte(text)) // small models often send an object as its text
		}
		entries, ok := given.(map[string]any)
		if !ok && given != nil {
			problems = append(problems, key+" must be an object")
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if !slices.Contains(outputs, name) {
				problems = append(problems, fmt.Sprintf("%s is not an output of this step (they are: %s)", name, strings.Join(outputs, ", ")))
			}
		}
		return entries
	}
	values, reasons := part("fields"), part("no_value")

	var writes []journal.Write
	for _, name := range outputs {
		reason, _ := reasons[name].(string)
		v, given := values[name]
		if reason = strings.TrimSpace(reason); given && v == nil {
			reason = cmp.Or(reason, "The model found none.")
		}
		write, problem := a.output(name, v, reason)
		if problem != "" {
			problems = append(problems, problem)
		}
		writes = append(writes, write)
	}
	if len(problems) > 0 {
		return nil, failure(codeOutput, "%s", strings.Join(problems, "; "))
	}
	return writes, nil
}

func (a *agent) output(name string, v any, reason string) (write journal.Write, problem string) {
	switch {
	case reason != "" && (v == nil || v == ""):
		return journal.Write{Field: name, Mark: a.outputMark(), Reason: reason}, ""
	case reason != "":
		return write, name + " is under both fields and no_value: keep one"
	case v == nil:
		return write, name + " is missing: give its value under fields, or null if it has none"
	}
	field := a.chain.fields.declared[name]
	given := []any{v}
	if field.Collect {
		var ok bool
		if given, ok = v.([]any); !ok {
			return write, name + " collects: give a list of new entries"
		}
	}
	values := make([]any, len(given))
	for i, entry := range given {
		if values[i], problem = a.entry(name, field, entry); problem != "" {
			return write, problem
		}
	}
	if field.Collect {
		return journal.Write{Field: name, Value: values, Mark: a.outputMark()}, ""
	}
	return journal.Write{Field: name, Value: values[0], Mark: a.outputMark()}, ""
}

func (a *agent) entry(name string, field *value.Field, v any) (entry any, problem string) {
	if field.Type == value.File {
		file, ok := a.file(value.Format(v))
		if !ok {
			return nil, name + " must be the name of one of your input files"
		}
		return file.Value(), ""
	}
	if err := a.m.fits(name, v); err != nil {
		return nil, err.Message
	}
	entry, err := field.Coerce(v)
	if err != nil {
		return nil, name + ": " + err.Error()
	}
	return entry, ""
}

// outputMark is the mark of whatever the model writes.
func (a *agent) outputMark() value.Mark { return a.seen | value.Composed }
