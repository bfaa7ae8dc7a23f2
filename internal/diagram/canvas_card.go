package diagram

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pawl/internal/tool"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

// A Card is the trigger, a step, a task or a flow.
type Card struct {
	ID     string        `json:"id"` // nested, as diagnostics have it
	Name   string        `json:"name"`
	Title  string        `json:"title,omitempty"`
	Kind   string        `json:"kind" enum:"trigger,flow,@kinds,unknown"`
	Path   workflow.Path `json:"path"`
	Within string        `json:"within,omitempty"` // the card that holds it
	Flow   string        `json:"flow,omitempty"`   // the card of the flow whose fields it sees

	Text     string     `json:"text,omitempty"`
	Terms    []string   `json:"terms,omitempty"`  // such as "up to 3 attempts"
	Limits   []string   `json:"limits,omitempty"` // such as "within 5m"; the trigger has those of a whole run
	Reads    []string   `json:"reads,omitempty"`
	Fills    []string   `json:"fills,omitempty"`
	External []string   `json:"external,omitempty"` // among Reads and Fills
	Tools    []CardTool `json:"tools,omitempty"`    // those without approval first
	Errors   []string   `json:"errors,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
	// Cron is set if Text is a cron line, for a reader that can put it in words. There is room for them.
	Cron *workflow.CronLine `json:"cron,omitempty"`
	// Uses are the paths of the toolsets, flows and accounts that it calls through, which a copy needs too.
	Uses []workflow.Path `json:"uses,omitempty"`
	// Wording is its YAML if that has comments, which a copy is to keep.
	Wording string `json:"wording,omitempty"`
	Place
}

// A CardTool is a tool that a step can call.
type CardTool struct {
	Name     string `json:"name"`
	Approval string `json:"approval" enum:"waived,partly,asked,needless"`
	Writes   bool   `json:"writes,omitempty"`
	Nested   bool   `json:"nested,omitempty"` // a flow or a workflow
	Limits   string `json:"limits,omitempty"` // on its arguments, such as "amount at most 100"
}

// A FieldUse is a field with the cards that fill and read it.
type FieldUse struct {
	Name     string        `json:"name"`
	Flow     string        `json:"flow,omitempty"`
	Path     workflow.Path `json:"path,omitempty"` // none for the trigger's own
	Field    *value.Field  `json:"field"`
	External bool          `json:"external,omitempty"` // it can come to hold external content
	FilledBy []string      `json:"filled_by,omitempty"`
	ReadBy   []string      `json:"read_by,omitempty"`
	Wording  string        `json:"wording,omitempty"` // as a card's
}

func (p *painter) learn(facts Facts) {
	p.uses, p.problems, p.fields = map[string][]workflow.Use{}, map[string][]workflow.Diagnostic{}, map[[2]string]*FieldUse{}
	own, flows := p.workflow.Trigger.Type.Fields(), p.flows
	declare := func(flow string, path workflow.Path, fields workflow.Fields) {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			f := &FieldUse{Name: name, Flow: flow, Field: fields[name], External: fields[name].External}
			if flow != "" || own[name] == nil {
				f.Path = under(path, "fields", name)
			}
			p.Fields, p.fields[[2]string{flow, name}] = append(p.Fields, f), f
		}
	}
	declare("", nil, p.workflow.Fields)
	for i, flow := range p.workflow.Flows {
		declare(flows[i], workflow.Path{"flows", flow.Name}, flow.Fields)
	}
	for _, use := range facts.Uses {
		id := cmp.Or(use.Step, TriggerCard)
		flow, rest, _ := strings.Cut(id, "/")
		if !slices.Contains(flows, flow) {
			flow = ""
		} else if rest == workflow.Result {
			id = flow
		}
		if f := p.fields[[2]string{flow, use.Field}]; f != nil {
			f.External, p.uses[id] = f.External || use.External, append(p.uses[id], use)
		}
	}
	for _, d := range facts.Problems {
		id := d.Step
		if flow, ok := strings.CutSuffix(id, "/"+workflow.Result); ok && slices.Contains(flows, flow) {
			id = flow
		}
		p.problems[id] = append(p.problems[id], d)
	}
}

// put completes a card with what check knows of it, and adds it to the canvas.
func (p *painter) put(card *Card) *Card {
	if card.Kind == "flow" {
		card.Flow = card.ID
	}
	for _, use := range p.uses[card.ID] {
		field := p.fields[[2]string{card.Flow, use.Field}]
		if field == nil {
			continue
		}
		names, cards := &card.Reads, &field.ReadBy
		if use.Fills {
			names, cards = &card.Fills, &field.FilledBy
		}
		if !slices.Contains(*names, use.Field) {
			*names, *cards = append(*names, use.Field), append(*cards, card.ID)
		}
		if field.External && !slices.Contains(card.External, use.Field) {
			card.External = append(card.External, use.Field)
		}
	}
	for _, d := range p.problems[card.ID] {
		if d.Severity == workflow.Error {
			card.Errors = append(card.Errors, d.Message)
		} else {
			card.Warnings = append(card.Warnings, d.Message)
		}
	}
	if text := []rune(strings.Join(strings.Fields(card.Text), " ")); len(text) > 3*textLength {
		card.Text = string(text[:3*textLength]) + "…"
	} else {
		card.Text = string(text)
	}
	card.measure()
	p.Cards = append(p.Cards, card)
	return card
}

func (p *painter) triggerCard() *Card {
	t := p.workflow.Trigger
	card := &Card{
		ID: TriggerCard, Name: string(t.Type), Kind: "trigger", Path: workflow.Path{"trigger"},
		Text: cmp.Or(t.Responsibility, t.Detail()), Terms: texts(prefixed("when ", workflow.Source(t.When)), prefixed("by ", strings.Join(t.By, ", "))),
	}
	if card.Limits = runLimits(p.workflow); t.Responsibility == "" {
		card.Cron = t.CronLine()
	}
	return p.put(card)
}

func (p *painter) stepCard(s *sheet, step *workflow.Step) *Card {
	summary, contents := step.Summary(), step.Contents()
	card := &Card{
		ID: strings.TrimPrefix(s.within.ID+"/"+step.ID, "/"), Name: step.ID, Title: step.Title, Kind: cmp.Or(step.Kind().Name, "unknown"),
		Path: under(s.path, step.ID), Within: s.within.ID, Flow: s.within.Flow, Text: summary.Text, Terms: append(texts(summary.Term), termsOf(step)...),
		Limits: stepLimits(step), Uses: p.partsUsed(contents),
	}
	for _, binding := range p.bindings(contents) {
		spec := p.specs[binding.Tool]
		card.Tools = append(card.Tools, CardTool{binding.Tool, p.consent(binding), spec == nil || spec.Writes(), spec != nil && spec.Nested, argumentLimits(binding)})
	}
	order := []string{waived, partly, asked, needless}
	slices.SortStableFunc(card.Tools, func(a, b CardTool) int { return slices.Index(order, a.Approval) - slices.Index(order, b.Approval) })
	switch p.put(card); step.Kind().Nests() {
	case "tasks":
		p.paintTasks(card, contents.Tasks)
	case "steps":
		p.paintBody(card, contents.Steps, workflow.End)
	}
	return card
}

func (p *painter) partsUsed(contents workflow.Contents) (paths []workflow.Path) {
	w := p.workflow
	for _, written := range contents.Tools {
		if _, ok := w.Toolsets[written.Tool]; ok {
			paths = append(paths, workflow.Path{"toolsets", written.Tool})
		}
	}
	for _, binding := range p.bindings(contents) {
		if service, _ := tool.Split(binding.Tool); w.Accounts[service] != "" {
			paths = append(paths, workflow.Path{"accounts", service})
		} else if i := slices.Index(p.flows, binding.Tool); i >= 0 {
			paths = append(paths, workflow.Path{"flows", w.Flows[i].Name})
		}
	}
	return slices.CompactFunc(paths, slices.Equal)
}

// termsOf says under which terms a step starts and is repeated.
func termsOf(step *workflow.Step) []string {
	terms := texts(prefixed("when ", workflow.Source(step.When)))
	if step.Approval != nil && step.Approval.Required {
		terms = append(terms, "starts after approval")
	}
	if step.Retry.Attempts > 1 {
		terms = append(terms, fmt.Sprintf("up to %d attempts", step.Retry.Attempts))
	}
	return terms
}
