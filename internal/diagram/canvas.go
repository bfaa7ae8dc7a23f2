package diagram

import (
	"cmp"
	"fmt"
	"slices"

	"pawl/internal/tool"
	"pawl/internal/workflow"
)

// TriggerCard is the id of the trigger's card, which no step can have.
const TriggerCard = "/trigger"

// A Canvas is a workflow as the web app draws it: every card and path in its place, each with the
// path in the file by which it is edited.
type Canvas struct {
	Cards  []*Card     `json:"cards"` // a container stands before what it holds
	Stops  []*Stop     `json:"stops"`
	Ways   []*Way      `json:"ways"`
	Fields []*FieldUse `json:"fields"`
	Plan   bool        `json:"plan,omitempty"`
}

// A Place is a rectangle within the card that holds it, or else on the canvas.
type Place struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// A Stop is a small mark at which a path starts or ends.
type Stop struct {
	ID   string `json:"id"`
	Kind string `json:"kind" enum:"start,end,abort,result,denied,jump,missing"`
	Text string `json:"text,omitempty"` // the step to which a long path jumps, or that is missing
	Card string `json:"card"`           // with which it moves; its place is counted from that card
	Place
}

// A Way is a path, or a task's dependency.
type Way struct {
	ID     string        `json:"id"`
	From   string        `json:"from"` // a card or a stop
	To     string        `json:"to"`
	Path   workflow.Path `json:"path"`             // as the connect operation takes it
	Target string        `json:"target,omitempty"` // as the workflow has it
	Within string        `json:"within,omitempty"` // the card that holds it
	Kind   string        `json:"kind" enum:"plain,failure,loop,dependency"`
	Label  string        `json:"label,omitempty"`
	// Points are counted from the corner of From. The label stands at Points[Middle].
	Points [][2]int `json:"points"`
	Middle int      `json:"middle"`
}

// Facts are what is known of a workflow beside its definition.
type Facts struct {
	Specs    []*tool.Spec
	Plan     bool
	Uses     []workflow.Use
	Problems []workflow.Diagnostic
}

type painter struct {
	*builder
	*Canvas
	flows    []string // as tools
	uses     map[string][]workflow.Use
	problems map[string][]workflow.Diagnostic
	fields   map[[2]string]*FieldUse // by flow and name
}

// A sheet is the graph of the workflow's own steps, or of those in one container.
type sheet struct {
	graph
	within *Card
	path   workflow.Path // of its steps or tasks
	cards  map[*node]*Card
	stops  map[*node]*Stop
	ways   map[*edge]*Way
}

func newSheet(within *Card, path workflow.Path) *sheet {
	return &sheet{within: within, path: path, cards: map[*node]*Card{}, stops: map[*node]*Stop{}, ways: map[*edge]*Way{}}
}

func under(path workflow.Path, keys ...any) workflow.Path { return append(slices.Clip(path), keys...) }

// NewCanvas draws a workflow, whatever its errors.
func NewCanvas(w *workflow.Workflow, facts Facts) *Canvas {
	p := &painter{builder: newBuilder(w, facts.Specs), Canvas: &Canvas{Stops: []*Stop{}, Ways: []*Way{}, Fields: []*FieldUse{}, Plan: facts.Plan}, flows: w.FlowTools()}
	p.learn(facts)
	root := newSheet(&Card{}, workflow.Path{"steps"})
	if facts.Plan {
		root.hold(p.stepCard(root, w.Steps[0]))
	} else {
		start := root.hold(p.triggerCard())
		p.paintChain(root, w.Steps, start, workflow.Path{"trigger", "next"}, w.Trigger.Next, workflow.End)
	}
	main := lay(&root.graph)
	p.settle(root, main, 0, 0)
	y := 0
	for i, name := range p.flows {
		flow := w.Flows[i]
		card := p.put(&Card{ID: name, Name: flow.Name, Kind: "flow", Path: workflow.Path{"flows", flow.Name}, Text: flow.Description})
		p.paintBody(card, flow.Steps, workflow.Result)
		card.X, card.Y = int(main.width)+flowGap, y
		y += card.Height + flowGap
	}
	return p.Canvas
}

func (s *sheet) hold(card *Card) *node {
	n := s.add(&node{title: card.Name})
	n.box, s.cards[n] = &box{node: n, width: float64(card.Width + cardMargin), height: float64(card.Height)}, card
	return n
}

func (s *sheet) stop(kind, text string) *node {
	n := s.add(&node{})
	n.box, s.stops[n] = &box{node: n, width: stopWidth(text), height: stopHeight}, &Stop{Kind: kind, Text: brief(text)}
	return n
}

func (s *sheet) lead(from, to *node, way *Way) {
	way.ID, way.Within = cmp.Or(way.ID, wayID(way.Path)), s.within.ID
	e := &edge{from: from, to: to, slot: &box{width: labelWidth(way.Label), height: labelHeight}}
	s.edges, s.ways[e] = append(s.edges, e), way
}

// paintBody fills a flow or a for_each with its steps.
func (p *painter) paintBody(card *Card, steps []*workflow.Step, exit string) {
	s, first := newSheet(card, under(card.Path, "steps")), ""
	if len(steps) > 0 {
		first = steps[0].ID
	}
	p.paintChain(s, steps, s.stop("start", ""), s.path, first, exit)
	p.enclose(s)
}

func (p *painter) paintChain(s *sheet, steps []*workflow.Step, start *node, entry workflow.Path, first, exit string) {
	nodes := make(map[string]*node, len(steps))
	for _, step := range steps {
		nodes[step.ID] = s.hold(p.stepCard(s, step))
	}
	target := func(id, otherwise string) *node {
		switch id = cmp.Or(id, otherwise); {
		case nodes[id] != nil:
			return nodes[id]
		case id == otherwise, id == exit, id == workflow.End, id == workflow.Abort:
			return s.stop(id, "")
		}
		return s.stop("missing", id)
	}
	s.lead(start, target(first, exit), &Way{Path: entry, Target: first, Kind: string(plain)})
	loops := workflow.NewGraph(steps, first)
	for _, step := range steps {
		looping := false
		for _, arrow := range arrowsOf(step) {
			look, label := pathLook(step, arrow)
			_, closes := loops.Head(step.ID, arrow.Target)
			looping = looping || closes && arrow.Chooses
			if loops.Back(step.ID, arrow.Target) {
				look = loop
			}
			path, otherwise := under(s.path, step.ID, arrow.Key), exit
			switch arrow.Key {
			case "rules":
				path = under(path, arrow.Rule, "next")
			case "otherwise":
				label = "all others"
			case "on_deny":
				otherwise = "denied"
			case "on_limit":
				if !looping {
					continue
				}
				label = fmt.Sprintf("round limit (%d)", step.Rounds)
			}
			if way := (&Way{Path: path, Kind: string(look), Label: label}); isOpen(step, arrow) {
				s.lead(nodes[step.ID], s.stop("missing", "target"), way)
			} else {
				way.Target = arrow.Target
				s.lead(nodes[step.ID], target(arrow.Target, otherwise), way)
			}
		}
	}
}

// arrowsOf returns a step's paths, and also those that it always has but that lead nowhere yet.
func arrowsOf(step *workflow.Step) []workflow.Arrow {
	arrows := step.Paths()
	always := step.Kind().Chooses
	if always == nil {
		always = []string{"next"}
	}
	for i, key := range always {
		if !slices.ContainsFunc(arrows, func(a workflow.Arrow) bool { return a.Key == key }) {
			arrows = slices.Insert(arrows, i, workflow.Arrow{Key: key})
		}
	}
	return arrows
}

func (p *painter) paintTasks(card *Card, tasks []*workflow.Step) {
	s, nodes := newSheet(card, under(card.Path, "tasks")), map[string]*node{}
	for _, task := range tasks {
		nodes[task.ID] = s.hold(p.stepCard(s, task))
	}
	for _, task := range tasks {
		for _, dep := range slices.Compact(slices.Sorted(slices.Values(task.Deps))) {
			if path := under(s.path, task.ID, "deps"); nodes[dep] != nil {
				s.lead(nodes[dep], nodes[task.ID], &Way{ID: wayID(under(path, dep)), Path: path, Target: dep, Kind: "dependency"})
			}
		}
	}
	p.enclose(s)
}

// wayID starts with a slash, as no card's id but the trigger's does.
func wayID(path workflow.Path) (id string) {
	for _, key := range path {
		id += "/" + fmt.Sprint(key)
	}
	return id
}
