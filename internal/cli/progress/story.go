package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"pawl/internal/cli/screen"
	"pawl/internal/diagram"
	"pawl/internal/journal"
	"pawl/internal/runner"
	"pawl/internal/value"
	"pawl/internal/workflow"
)

const (
	briefWidth   = 50
	itemFailures = 5 // of one for_each, are told one by one
	gutter       = screen.Margin("  ┆ ")
)

// A story turns a run's events into lines.
type story struct {
	onlyPlans bool
	animated  bool

	seq    int
	lines  []screen.Line // not yet printed
	said   bool
	frames map[int]*frame
	active []*frame                    // steps under way, but for those inside items
	graphs map[string][]*workflow.Step // the tasks of the steps whose definition is known
}

// A frame is a step, branch, call or request: whatever later events are about.
type frame struct {
	missed bool // its last event was a failed attempt
	parent *frame
	inItem bool  // it is part of an item of a for_each
	step   *step // if it is one

	index     int    // of a branch
	failed    bool   // of a branch
	arguments string // of a call
}

type step struct {
	path    string
	started time.Time
	active  bool
	doing   string
	waiting bool
	wakes   time.Time
	text    string // the end of what its model is saying

	unit         string // task or item, once it has branches
	done, failed int
	begun        map[int]bool // its tasks
}

func newStory(o Options, animated bool) *story {
	s := &story{onlyPlans: o.OnlyPlans, animated: animated, frames: map[int]*frame{}, graphs: map[string][]*workflow.Step{}}
	if o.Definition != nil {
		s.learn("", o.Definition.Steps)
	}
	return s
}

func (s *story) learn(prefix string, steps []*workflow.Step) {
	for _, step := range steps {
		if step.Tasks != nil {
			s.graphs[prefix+step.ID] = step.Tasks.Tasks
			s.learn(prefix+step.ID+"/", step.Tasks.Tasks)
		}
	}
}

func (s *story) say(parts ...any) {
	if !s.onlyPlans {
		s.lines, s.said = append(s.lines, screen.Line{gutter, screen.Line(parts)}), true
	}
}

func (s *story) take(e runner.Entry) {
	s.seq = e.Seq
	of := cmp.Or(s.frames[e.Of], &frame{})
	switch data := e.Data.(type) {
	case *journal.StepStarted:
		of = s.startStep(e, of, data.Step)
	case *journal.BranchStarted:
		s.open(e, of).index = data.Index
		s.startPlan(e.Step, data.Plan)
	case *journal.CallOpened:
		if call := s.open(e, of); !call.inItem && data.Arguments != nil {
			call.arguments = screen.Brief(value.Format(data.Arguments), briefWidth)
		}
	case *journal.RequestOpened:
		s.open(e, of)
	case *journal.BranchEnded:
		s.endBranch(of, data)
		return
	case *journal.RunEnded:
		s.retire(func(*frame) bool { return true })
		return
	case *journal.RunResumed:
		s.say(screen.Dim("↻ resumed by " + data.By))
	case *journal.CodeRan:
		for _, line := range data.Log {
			s.say(screen.Dim("» "+journal.Place(e.Step)), "  ", line)
		}
	case *journal.Told:
		s.say(screen.Accent("» "), screen.Bold(journal.Place(e.Step)), "  ", strings.TrimSpace(data.Message))
	}
	if current := s.activate(of, e.At); !of.inItem {
		s.tell(e, of, current)
	}
}

func (s *story) open(e runner.Entry, parent *frame) *frame {
	s.frames[e.Seq] = &frame{parent: parent, inItem: parent.inItem}
	return s.frames[e.Seq]
}

func (s *story) startStep(e runner.Entry, branch *frame, id string) *frame {
	if branch.parent != nil && branch.parent.step != nil {
		switch owner := branch.parent.step; {
		case e.Step != owner.path+"/"+id: // an item's steps have its number in their path
			owner.unit, branch.inItem = "item", true
		case owner.begun == nil:
			owner.unit, owner.begun = "task", map[int]bool{branch.index: true}
		default:
			owner.begun[branch.index] = true
		}
	}
	f := s.open(e, branch)
	if !f.inItem {
		f.step = &step{path: e.Step, started: e.At}
	}
	return f
}

func (s *story) startPlan(starter string, plan *workflow.Workflow) {
	if plan == nil {
		return
	}
	s.learn(starter+"/", plan.Steps)
	tasks := plan.Steps[0].Tasks.Tasks
	s.lines = append(s.lines, screen.Line{screen.Accent("◆ "), screen.Bold(journal.Place(starter)), " starts a plan of ", english.Plural(len(tasks), "task", "")})
	var rows []screen.Line
	for _, row := range diagram.Outline(tasks) {
		after := screen.Brief(strings.Join(row.Task.Deps, ", "), briefWidth)
		if after != "" {
			after = "◂ " + after
		}
		rows = append(rows, screen.Line{
			screen.Line{"  ", screen.Dim(row.Lines), screen.Bold(row.Task.ID), " ", screen.Accent(after)},
			screen.Dim(screen.Brief(row.Task.Agent.Instruction, briefWidth)),
		})
	}
	s.lines = append(s.lines, screen.Table(rows)...)
}

func (s *story) endBranch(branch *frame, ended *journal.BranchEnded) {
	s.retire(func(f *frame) bool {
		for f != nil && f != branch {
			f = f.parent
		}
		return f != nil
	})
	if branch.parent == nil || branch.parent.step == nil {
		return
	}
	owner := branch.parent.step
	if branch.failed { // and it was taken up again
		owner.failed--
	}
	if branch.failed = ended.Status != journal.Succeeded; !branch.failed {
		owner.done++
	} else if owner.failed++; branch.inItem && owner.failed <= itemFailures {
		s.say(Sign(ended.Status), " ", fmt.Sprintf("%s/item %d", owner.path, branch.index+1), problem(ended.Error))
	}
}

// activate marks the steps around a frame as under way, which they may be again after a resume, and
// returns the nearest.
func (s *story) activate(f *frame, at time.Time) *step {
	if f == nil {
		return &step{started: at}
	}
	outer := s.activate(f.parent, at)
	if f.step == nil {
		return outer
	}
	if !f.step.active {
		f.step.active, s.active = true, append(s.active, f)
	}
	return f.step
}

func (s *story) retire(over func(*frame) bool) {
	s.active = slices.DeleteFunc(s.active, func(f *frame) bool {
		f.step.active = !over(f)
		return !f.step.active
	})
}

// tell says what an event means for its step.
func (s *story) tell(e runner.Entry, of *frame, current *step) {
	name := screen.Line{" ", cmp.Or(e.Step, "trigger"), " "}
	missed := of.missed
	of.missed = false
	switch data := e.Data.(type) {
	case *journal.Briefed:
		if !s.animated {
			s.say(Sign(journal.Running), " ", e.Step)
		}
	case *journal.ModelReplied:
		current.text = ""
	case *journal.ModelFailed:
		current.text, of.missed = "", true
		s.say(screen.Warn("!"), name, " ", data.Message)
	case *journal.CallOpened:
		current.doing = data.Tool
	case *journal.CallMissed:
		of.missed = data.Until.IsZero()
		s.say(screen.Warn("!"), name, "→ ", e.Tool, "  ", data.Error)
	case *journal.CallEnded:
		if current.doing = ""; strings.Contains(e.Tool, ".") || data.Error != nil { // an agent's own tools show by their effect
			s.say(Tint(data.Status, "·"), screen.Dim(" "+e.Step+" → "), e.Tool, " ", screen.Dim(of.arguments), problem(data.Error))
		}
	case *journal.TimerSet:
		current.wakes = data.Until
		if data.Retry != nil {
			s.say(screen.Warn("↻"), name, screen.Dim(" tries again after "+Took(data.Until.Sub(e.At))), problem(data.Retry))
		} else if missed {
			s.say(screen.Warn("↻"), name, screen.Dim("tries again after "+Took(data.Until.Sub(e.At))))
		} else if !s.animated {
			s.say(Sign(journal.Waiting), name, screen.Dim(" waits "+Took(data.Until.Sub(e.At))))
		}
	case *journal.WaitOpened:
		if current.waiting = true; !s.animated {
			s.say(Sign(journal.Waiting), name, screen.Dim(" waits for "+journal.Awaited(data.Event, data.Key, data.ReplyTo)))
		}
	case *journal.WaitEnded:
		current.waiting = false
	case *journal.TimerFired:
		current.wakes = time.Time{}
	case *journal.RequestOpened:
		current.waiting = true
	case *journal.RequestWithdrawn:
		current.waiting = false
	case *journal.RequestAnswered:
		if current.waiting = false; data.Arguments != nil && of.parent != nil {
			of.parent.arguments = screen.Brief(value.Format(data.Arguments), briefWidth)
		}
		s.say(screen.Accent("·"), screen.Dim(" "+e.Step+": "), data.String())
	case *journal.StepEnded:
		s.retire(func(f *frame) bool { return f == of })
		detail := Took(e.At.Sub(current.started))
		if data.Status == journal.Skipped {
			detail = "skipped"
		}
		s.say(Sign(data.Status), " ", screen.Bold(e.Step), screen.Dim("  "+s.count(current)+detail), problem(data.Error))
	}
}

func problem(err *journal.Error) any {
	if err == nil {
		return nil
	}
	return screen.Bad("  " + screen.Brief(err.Message, 4*briefWidth))
}
