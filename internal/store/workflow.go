package store

import (
	"context"
	"database/sql"
	"strconv"
	"time"

	"pawl/internal/fault"
	"pawl/internal/tool"
	"pawl/internal/workflow"
)

// Workflows keeps workflows, with their drafts and versions.
type Workflows struct {
	*database
	triggers  *Triggers
	workflows sharedReads[workflowName, Workflow] // every start reads one
}

// An Edition is one text of a workflow, with what lists show of it.
type Edition struct {
	Name        string
	Description string
	Trigger     string
	Hash        string // of Source
	Source      []byte // only where it is asked for
	By          string
	At          time.Time

	Renames []workflow.Rename // written only: since the draft that it replaces
}

// A Workflow is a draft, and the version that is published, if any.
type Workflow struct {
	ID        string // its first name, which stays its address
	Design    string // "generating" or "failed" while a design is not done, or else empty
	Active    bool
	Draft     Edition
	Published Version // its Number is 0 if there is none
}

// A Version is a numbered snapshot.
type Version struct {
	Number  int
	Program string
	Cursor  string        // written only: where its trigger begins, unless it goes on from where it is
	Permits []tool.Permit // written only: the allowances of any other end
	Again   bool          // written only: it has the text of the active version before it, whatever the draft is
	Edition
}

const (
	workflowColumns = `w.id, CASE WHEN design = '' THEN '' WHEN ` + designing + ` THEN 'generating' ELSE 'failed' END,
		w.active, w.name, w.description, w.starts_on, w.hash, w.saved_by, w.saved_at, w.version,
		COALESCE(v.program, ''), COALESCE(v.name, ''), COALESCE(v.description, ''), COALESCE(v.starts_on, ''), COALESCE(v.hash, ''),
		COALESCE(v.saved_by, ''), v.saved_at`
	workflowTables = ` FROM workflows AS w LEFT JOIN versions AS v ON v.workflow = w.id AND v.number = w.version`
	versionColumns = `number, program, name, description, starts_on, hash, saved_by, saved_at`
)

func (e *Edition) columns() []any {
	return []any{&e.Name, &e.Description, &e.Trigger, &e.Hash, &e.By, moment{&e.At}}
}

func (v *Version) columns() []any {
	return append([]any{&v.Number, &v.Program}, v.Edition.columns()...)
}

func scanWorkflow(rows *sql.Rows) (*Workflow, error) {
	var w Workflow
	columns := append([]any{&w.ID, &w.Design, &w.Active}, w.Draft.columns()...)
	return &w, rows.Scan(append(columns, w.Published.columns()...)...)
}

// Get finds a workflow by its id, else by its published name, else with drafts by its draft's.
func (s *Workflows) Get(ctx context.Context, name string, drafts bool) (*Workflow, error) {
	return s.workflows.get(ctx, workflowName{name, drafts}, func(ctx context.Context) (*Workflow, error) {
		return findWorkflow(ctx, s.reader, name, drafts)
	})
}

type workflowName struct {
	name   string
	drafts bool
}

func findWorkflow(ctx context.Context, s *session, name string, drafts bool) (w *Workflow, err error) {
	for _, match := range []string{`w.id = $1 AND ($2 OR w.version > 0)`, `v.name = $1 AND ($2 OR w.version > 0)`, `w.name = $1 AND $2`} {
		w, err = one(ctx, s, "workflow "+name, scanWorkflow, `SELECT `+workflowColumns+workflowTables+` WHERE `+match+` ORDER BY w.id`, name, drafts)
		if fault.CodeOf(err) != fault.NotFound {
			break
		}
	}
	return w, err
}

// List lists all workflows, without their sources.
func (s *Workflows) List(ctx context.Context) ([]*Workflow, error) {
	return all(ctx, s.reader, scanWorkflow, `SELECT `+workflowColumns+workflowTables+` ORDER BY w.id`)
}

// Draft returns a workflow's draft, with its source.
func (s *Workflows) Draft(ctx context.Context, id string) (*Edition, error) {
	return one(ctx, s.reader, "workflow "+id, func(rows *sql.Rows) (*Edition, error) {
		var e Edition
		return &e, rows.Scan(append(e.columns(), &e.Source)...)
	}, `SELECT name, description, starts_on, hash, saved_by, saved_at, source FROM workflows WHERE id = $1`, id)
}

// Version returns one version, with its source.
func (s *Workflows) Version(ctx context.Context, id string, number int) (*Version, error) {
	return one(ctx, s.reader, "version "+strconv.Itoa(number)+" of "+id, func(rows *sql.Rows) (*Version, error) {
		var v Version
		return &v, rows.Scan(append(v.columns(), &v.Source)...)
	}, `SELECT `+versionColumns+`, source FROM versions WHERE workflow = $1 AND number = $2`, id, int64(number))
}

// Versions lists a workflow's versions below a number, newest first, without their sources.
func (s *Workflows) Versions(ctx context.Context, id string, below, limit int) ([]*Version, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (*Version, error) {
		var v Version
		return &v, rows.Scan(v.columns()...)
	}, `SELECT `+versionColumns+` FROM versions WHERE workflow = $1 AND number < $2 ORDER BY number DESC LIMIT $3`, id, below, limit)
}

// Absent is the hash of a draft that does not exist.
const Absent = "absent"

// Stale returns the error of a change that was based on an old reading of something.
func Stale(what string) error {
	return fault.New(fault.Stale, "%s has changed since you read it; nothing was saved", what)
}

func stale(id string) error { return Stale("the draft of " + id) }

// SaveDraft replaces or makes a draft. Unless was is empty, that must be the hash of the one it replaces.
func (s *Workflows) SaveDraft(id string, e Edition, was string, d AuditEntry) error {
	return s.audited(d, func(ctx context.Context, tx *session) error {
		if err := saveDraft(ctx, tx, id, e, was); err != nil {
			return err
		}
		// Whoever edits what a failed generation has left makes it a draft.
		return tx.do(ctx, `UPDATE workflows SET design = '' WHERE id = $1 AND design <> '' AND NOT `+designing, id)
	})
}

func saveDraft(ctx context.Context, tx *session, id string, e Edition, was string) error {
	args := []any{id, e.Name, e.Description, e.Trigger, e.Hash, e.By, millis(e.At), append([]byte{}, e.Source...), was}
	query := `UPDATE workflows SET name = $2, description = $3, starts_on = $4, hash = $5, saved_by = $6, saved_at = $7, source = $8
		WHERE id = $1 AND hash = $9`
	if was == "" || was == Absent {
		query = `INSERT INTO workflows (id, name, description, starts_on, hash, saved_by, saved_at, source, version, active, design)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, FALSE, '') ON CONFLICT (id) DO UPDATE SET name = $2, description = $3,
			starts_on = $4, hash = $5, saved_by = $6, saved_at = $7, source = $8 WHERE $9 = ''`
	}
	saved, err := tx.exec(ctx, query, args...)
	if err != nil {
		return err
	} else if saved == 0 {
		return stale(id)
	}
	return noteRenames(ctx, tx, id, e)
}

// Publish makes v the next version, and activates the workflow. Unless v is Again, the draft must still be its text.
func (s *Workflows) Publish(id string, v Version, d AuditEntry) error {
	defer s.triggers.republished.send()
	return s.audited(d, func(ctx context.Context, tx *session) error {
		if err := tx.inTurn(ctx, "published names"); err != nil {
			return err
		}
		if err := nameFree(ctx, tx, id, v.Name); err != nil {
			return err
		}
		moved, err := tx.exec(ctx, `UPDATE workflows SET version = $1, active = TRUE, design = ''
			WHERE id = $2 AND version = $4 AND CASE WHEN $5 THEN active ELSE hash = $3 END`, v.Number, id, v.Hash, v.Number-1, v.Again)
		if err != nil {
			return err
		}
		if moved == 0 {
			return stale(id)
		}
		if err := outdateAllowances(ctx, tx, id, v.Permits, "Version "+strconv.Itoa(v.Number)+" changed what steers the call.", v.By); err != nil {
			return err
		}
		if err := arm(ctx, tx, id, v); err != nil {
			return err
		}
		return tx.do(ctx, `INSERT INTO versions (workflow, `+versionColumns+`, source) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
			id, v.Number, v.Program, v.Name, v.Description, v.Trigger, v.Hash, v.By, millis(v.At), v.Source)
	})
}

// NameFree says why a workflow could not be published under a name.
func (s *Workflows) NameFree(ctx context.Context, id, name string) error {
	return nameFree(ctx, s.reader, id, name)
}

func nameFree(ctx context.Context, s *session, id, name string) error {
	// An id comes first in a search, so even that of a draft would hide this name.
	other, err := findWorkflow(ctx, s, name, true)
	if err == nil && other.ID != id && (other.ID == name || other.Published.Name == name) {
		return fault.New(fault.Conflict, "another workflow is called %s: choose another name", name)
	}
	return nil
}

// Activate lets a published workflow start runs, or keeps it from that.
func (s *Workflows) Activate(id string, active bool, d AuditEntry) error {
	defer s.triggers.republished.send()
	return s.audited(d, func(ctx context.Context, tx *session) error {
		if err := tx.do(ctx, `UPDATE workflows SET active = $1 WHERE id = $2 AND version > 0`, active, id); err != nil {
			return err
		}
		return switchTrigger(ctx, tx, id, active)
	})
}

// Remove deletes a workflow and its versions, unless check refuses its draft. Its runs stay, and keep their programs.
func (s *Workflows) Remove(id string, check func(hash string) error, d AuditEntry) error {
	defer s.triggers.republished.send()
	return s.audited(d, func(ctx context.Context, tx *session) error {
		if err := removeIf(ctx, tx, "workflow "+id, column[string], check, `DELETE FROM workflows WHERE id = $1 RETURNING hash`, id); err != nil {
			return err
		}
		if err := tx.do(ctx, `DELETE FROM design_turns WHERE workflow = $1`, id); err != nil {
			return err
		}
		if err := tx.do(ctx, `DELETE FROM renames WHERE workflow = $1`, id); err != nil {
			return err
		}
		if err := tx.do(ctx, `DELETE FROM triggers WHERE workflow = $1`, id); err != nil {
			return err
		}
		if err := outdateAllowances(ctx, tx, id, nil, "Its workflow was deleted.", d.Actor); err != nil {
			return err
		}
		if err := dropUnusedKeys(ctx, tx, id); err != nil {
			return err
		}
		if err := queueForPruning(ctx, tx, time.Now(), `SELECT program AS id FROM versions WHERE workflow = $2`, id); err != nil {
			return err
		}
		return tx.do(ctx, `DELETE FROM versions WHERE workflow = $1`, id)
	})
}
