package app

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"pawl/internal/auth"
	"pawl/internal/check"
	"pawl/internal/fault"
	"pawl/internal/library"
	"pawl/internal/library/skill"
	"pawl/internal/store"
	"pawl/internal/value"
)

// A Skill is a skill with the state of its sync.
type Skill struct {
	store.Skill
	Hash   string            `json:"etag"`             // it changes with its source, and not with a sync
	Status string            `json:"status"`           // ready; stale if the last sync failed; failed if none has succeeded
	Files  []store.SkillFile `json:"files,omitzero"`   // left out of lists
	UsedBy []string          `json:"used_by,omitzero"` // published workflows; likewise
}

// ETag identifies the source.
func (k *Skill) ETag() string { return k.Hash }

func skillOf(stored *store.Skill) Skill {
	k := Skill{Skill: *stored, Status: "ready"}
	switch {
	case k.Revision == "":
		k.Status = "failed"
	case k.Problem != "":
		k.Status = "stale"
	}
	if k.Hash = k.Revision; k.URL != "" {
		k.Hash = store.Digest(value.Encode(k.Origin))
	}
	return k
}

// SkillList is a page of skills.
type SkillList struct {
	Skills []Skill `json:"skills"`
	Next   string  `json:"next,omitempty"`
}

// Skills lists the skills.
func (a Library) Skills(ctx context.Context, in Page) (*SkillList, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, err
	}
	stored, err := a.store.Library.Skills(ctx)
	list := &SkillList{Skills: make([]Skill, len(stored))}
	for i, k := range stored {
		list.Skills[i] = skillOf(k)
	}
	list.Skills, list.Next = byName(in, list.Skills, func(k Skill) string { return k.Name })
	return list, err
}

// Skill returns a skill with its files.
func (a Library) Skill(ctx context.Context, in Named) (*Skill, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, err
	}
	stored, err := a.store.Library.Skill(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	k := skillOf(stored)
	if k.Files, err = a.store.Library.SkillFiles(ctx, k.Revision); err == nil {
		k.UsedBy, err = a.engine.UsedBy(ctx, check.Skill, k.Name)
	}
	return &k, err
}

// SkillFileInput selects a file of a skill.
type SkillFileInput struct {
	Name     string `json:"name"`
	Path     string `json:"path,omitempty"`     // by default SKILL.md
	Revision string `json:"revision,omitempty"` // by default the latest
}

// A SkillFile is a file's content.
type SkillFile struct {
	Path  string `json:"path"`
	Text  string `json:"text"`
	Bytes []byte `json:"bytes,omitempty"` // in place of Text, if it is not UTF-8
}

// SkillFile returns a file of a skill.
func (a Library) SkillFile(ctx context.Context, in SkillFileInput) (*SkillFile, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, err
	}
	k, err := a.engine.UsableSkill(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(in.Path, skill.Main)
	data, err := a.store.Library.SkillFile(ctx, cmp.Or(in.Revision, k.Revision), path)
	if !utf8.Valid(data) {
		return &SkillFile{Path: path, Bytes: data}, err
	}
	return &SkillFile{Path: path, Text: string(data)}, err
}

// AddSkillInput is a skill in Git, in a zip file or in a folder's files. Path applies to all three.
type AddSkillInput struct {
	Name string `json:"name,omitempty"` // by default its own; only a given name or If-Match replaces a skill from elsewhere
	store.Origin
	Zip   []byte            `json:"zip,omitempty"`
	Files map[string][]byte `json:"files,omitempty"` // by path
	Key   string            `json:"-" header:"Idempotency-Key"`
	Guard

	local bool
}

// OnThisMachine allows a file:// URL. It does not travel to a server.
func (in *AddSkillInput) OnThisMachine() { in.local = true }

// AddSkill adds or replaces a skill. One that cannot be cloned is added all the same, with its error.
func (a Library) AddSkill(ctx context.Context, in AddSkillInput) (*Skill, error) {
	return once(ctx, a.store, "/skills\n", in.Key, in, a.addSkill, func(name string) (*Skill, error) { return a.Skill(ctx, Named{name}) })
}

func (a Library) addSkill(ctx context.Context, in AddSkillInput) (*Skill, error) {
	if _, err := authorize(ctx, editLibrary, nil); err != nil {
		return nil, err
	}
	origin, update, err := a.obtainSkill(ctx, in)
	if err != nil {
		return nil, err
	}
	name := in.Name
	if update.Skill != nil {
		name = cmp.Or(name, update.Skill.Name, update.Skill.Folder)
	}
	if name = cmp.Or(name, library.NameOf(origin)); name == "" {
		return nil, invalid("the skill does not say its name: give it one")
	}
	if err := checkSharedName(check.Skill, name); err != nil {
		return nil, err
	}
	k, err := a.store.Library.Skill(ctx, name)
	switch {
	case fault.CodeOf(err) == fault.NotFound:
		k = &store.Skill{Name: name}
	case err != nil:
		return nil, err
	case in.onlyNew():
		users, err := a.engine.UsedBy(ctx, check.Skill, name)
		return nil, cmp.Or(err, taken(fault.Stale, "a skill called "+name, described(k.Description), "from "+cmp.Or(k.URL, "an upload"), usedBy(users)))
	case in.Name == "" && in.IfMatch == "" && k.Revision != "" && (k.URL != origin.URL || k.Path != origin.Path):
		return nil, fault.New(fault.Conflict, "a skill from elsewhere is already named %s: give that name to replace it, or another to keep both", name)
	}
	var was *store.Skill
	if in.Guard != (Guard{}) {
		if err := in.check("the skill "+name, skillOf(k).Hash); err != nil {
			return nil, err
		}
		was = new(*k)
	}
	k.Origin, k.Commit = origin, ""
	if err := a.library.Keep(*k, was, update, making(ctx, name, "skill.add", name, nil)); err != nil {
		return nil, err
	}
	return a.Skill(ctx, Named{name})
}

func (a Library) obtainSkill(ctx context.Context, in AddSkillInput) (origin store.Origin, update library.Update, err error) {
	switch uploaded := len(in.Zip)+len(in.Files) > 0; {
	case uploaded == (in.URL != ""), len(in.Zip) > 0 && len(in.Files) > 0:
		err = invalid("give one of url, zip and files")
	case uploaded && in.Ref+in.User+in.Secret != "":
		err = invalid("ref, user and secret go with a Git URL")
	case len(in.Zip) > 0:
		update.Skill, err = skill.FromZip(in.Zip, in.Path)
	case uploaded:
		update.Skill, err = skill.FromFiles(in.Files, in.Path)
	default:
		if origin, err = library.CleanOrigin(in.Origin); err == nil {
			err = mayClone(ctx, origin, in.local)
		}
		if err == nil {
			update = a.library.Fetch(ctx, origin, "")
		}
	}
	return origin, update, cmp.Or(err, ctx.Err())
}

func mayClone(ctx context.Context, origin store.Origin, local bool) error {
	if strings.HasPrefix(origin.URL, "file:") && !local {
		return fault.New(fault.Forbidden, "a file:// skill can be added only on the command line of Pawl's own machine; upload its folder")
	}
	if _, err := authorize(ctx, manageSecrets, nil); err != nil && origin.Secret != "" {
		return fault.New(fault.Forbidden, "only an admin may name a secret, since it is sent to the URL")
	}
	return nil
}

// SyncSkill fetches a skill from Git now. If that fails, the skill says why and keeps its revision.
func (a Library) SyncSkill(ctx context.Context, in Named) (*Skill, error) {
	k, err := a.Skill(ctx, in)
	if err != nil {
		return nil, err
	}
	if k.URL == "" {
		return nil, fault.New(fault.Conflict, "%s was uploaded: upload it again to change it", k.Name)
	}
	if err := a.library.Sync(ctx, &k.Skill, auth.Name(ctx)); err != nil {
		return nil, err
	}
	return a.Skill(ctx, in)
}

// RemoveSkill deletes a skill. Runs and versions keep the revisions that they have pinned.
func (a Library) RemoveSkill(ctx context.Context, in RemoveInput) (*Named, error) {
	if err := a.removable(ctx, check.Skill, in); err != nil {
		return nil, err
	}
	guard := func(k *store.Skill) error { return in.check("the skill "+in.Name, skillOf(k).Hash) }
	return &Named{in.Name}, a.store.Library.RemoveSkill(in.Name, guard, auditEntry(ctx, "skill.remove", in.Name, nil))
}
