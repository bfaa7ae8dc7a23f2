package store

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/journal"
)

func (t suite) TestRunsAreFoundByEachFilter() {
	s, runs := t.open(), []Run{newRun(), newRun(), newRun()}
	runs[1].Workflow, runs[1].Test, runs[2].Starter = "other", true, "another"
	b := batch(journal.Succeeded, true)
	b.Terms = Terms(map[string]any{"note": "50% Off\x00", "amount": json.Number("19.90")})
	t.start(s, runs[0], b)
	t.ask(s, runs[1], journal.Failed, journal.Request{Kind: journal.Doubt, By: []string{"audit"}})
	t.ask(s, runs[2], journal.Waiting, journal.Request{Kind: journal.Approval, By: []string{"finance"}})

	for _, c := range []struct {
		filter RunFilter
		want   []int
	}{
		{RunFilter{}, []int{2, 1, 0}},
		{RunFilter{Before: runs[2].ID}, []int{1, 0}},
		{RunFilter{Workflow: "other"}, []int{1}},
		{RunFilter{Test: new(false)}, []int{2, 0}},
		{RunFilter{Status: journal.Succeeded}, []int{0}},
		{RunFilter{Status: journal.Waiting}, []int{2}},
		{RunFilter{Since: time.Now().Add(time.Minute)}, nil},
		{RunFilter{Until: time.Now().Add(time.Minute)}, []int{2, 1, 0}},
		{RunFilter{Fields: map[string]string{"note": "50% off", "amount": "19.9"}}, []int{0}},
		{RunFilter{Fields: map[string]string{"note": "5%"}}, nil},
		{RunFilter{Viewer: "starter"}, []int{1, 0}},
		{RunFilter{Viewer: "nobody", Audience: []string{"finance", auth.Approvers}}, []int{2}},
		{RunFilter{Viewer: "nobody", Audience: []string{"finance"}, Status: journal.Failed}, nil},
		{RunFilter{Viewer: "nobody", Audience: []string{"audit"}, Status: journal.Failed}, []int{1}},
	} {
		c.filter.Limit = 10
		var found []int
		for _, r := range got(s.Runs(t.Context(), c.filter)) {
			found = append(found, slices.IndexFunc(runs, func(run Run) bool { return run.ID == r.ID }))
		}
		if !slices.Equal(found, c.want) {
			t.Errorf("%+v: got %v, want %v", c.filter, found, c.want)
		}
	}
}

func (t suite) TestDraftsAndVersions() {
	s := t.open()
	edition := func(text string) Edition {
		return Edition{Name: "shown", Hash: text, Source: []byte(text), At: time.Now()}
	}
	t.ok(s.Workflows.SaveDraft("w", edition("a"), Absent, AuditEntry{}))
	t.equal("a second first save", fault.CodeOf(s.Workflows.SaveDraft("w", edition("b"), Absent, AuditEntry{})), fault.Stale)
	t.equal("a draft, to others", fault.CodeOf(second(s.Workflows.Get(t.Context(), "w", false))), fault.NotFound)
	t.ok(s.Workflows.Publish("w", Version{Number: 1, Edition: edition("a")}, AuditEntry{}))
	t.ok(s.Workflows.SaveDraft("w", edition("b"), "a", AuditEntry{}))
	t.equal("a lost update", fault.CodeOf(s.Workflows.SaveDraft("w", edition("c"), "a", AuditEntry{})), fault.Stale)
	t.equal("publishing an old text", fault.CodeOf(s.Workflows.Publish("w", Version{Number: 2, Edition: edition("a")}, AuditEntry{})), fault.Stale)
	t.ok(s.Workflows.Publish("w", Version{Number: 2, Again: true, Edition: edition("a")}, AuditEntry{}))
	t.ok(s.Workflows.Activate("w", false, AuditEntry{}))
	t.equal("republishing what is deactivated", fault.CodeOf(s.Workflows.Publish("w", Version{Number: 3, Again: true, Edition: edition("a")}, AuditEntry{})), fault.Stale)

	w := got(s.Workflows.Get(t.Context(), "shown", false))
	t.equal("workflow", []any{w.ID, w.Active, w.Draft.Hash, w.Published.Hash}, []any{"w", false, "b", "a"})
	t.equal("sources", string(got(s.Workflows.Draft(t.Context(), "w")).Source)+string(got(s.Workflows.Version(t.Context(), "w", 1)).Source), "ba")
	t.equal("versions", len(got(s.Workflows.Versions(t.Context(), "w", 2, 10))), 1)
	t.ok(s.Workflows.Remove("w", nil, AuditEntry{}))
	t.equal("workflows", len(got(s.Workflows.List(t.Context()))), 0)
}

func (t suite) TestANewPasswordEndsSessionsAndRemovalEndsTokens() {
	s := t.open()
	setPassword := func(hash string) {
		t.ok(second(s.Users.Change("u", func(u *User) (*AuditEntry, error) {
			u.Password, u.Roles = hash, []auth.Role{auth.Approver}
			return &AuditEntry{}, nil
		})))
	}
	setPassword("one")
	for _, kind := range []TokenKind{APIToken, Session} {
		t.ok(s.Users.PutToken(Token{ID: string(kind), Kind: kind, User: "u", CreatedAt: time.Now()}, string(kind), AuditEntry{}))
	}
	t.equal("roles", got(s.Users.Bearer(t.Context(), "session")).User.Roles, []auth.Role{auth.Approver})
	setPassword("two")
	t.equal("the session", fault.CodeOf(second(s.Users.Bearer(t.Context(), "session"))), fault.NotFound)
	t.equal("tokens", len(got(s.Users.Tokens(t.Context(), APIToken, "u", "", 10))), 1)
	t.ok(s.Users.Remove("u", nil, AuditEntry{}))
	t.equal("users, tokens", []int{len(got(s.Users.List(t.Context(), "", 0))), t.count(s, "tokens")}, []int{0, 0})
}

func (t suite) TestSecretsAreAudited() {
	s := t.open()
	for _, sealed := range [][]byte{{0, 1}, {0, 255}} {
		t.ok(s.Secrets.ChangeSecrets(t.Context(), "secret.set", "shop", func(map[string][]byte) (map[string][]byte, error) {
			return map[string][]byte{"shop": sealed}, nil
		}))
	}
	t.equal("sealed", got(s.Secrets.Secret(t.Context(), "shop")), []byte{0, 255})
	t.ok(s.Secrets.RemoveSecret("shop", AuditEntry{Action: "secret.remove"}))
	t.equal("a second removal", fault.CodeOf(s.Secrets.RemoveSecret("shop", AuditEntry{Action: "secret.remove"})), fault.NotFound)
	for action, want := range map[string]int{"secret": 3, "secret.set": 2, "sec": 0} {
		t.equal(action, len(got(s.AuditEntries(t.Context(), AuditFilter{Action: action, Since: time.Now().Add(-time.Hour), Limit: 10}))), want)
	}
}

func (t suite) TestEqualContentIsKeptOnce() {
	s := t.open()
	id := ContentID(nil)
	for _, empty := range [][]byte{nil, {}} {
		r := newRun()
		r.Files = map[string][]byte{id: empty}
		t.start(s, r, batch(journal.Succeeded, true))
	}
	t.equal("bytes, rows", []int{len(got(s.File(t.Context(), id))), t.count(s, "files")}, []int{0, 1})
}

func (t suite) TestTwoProcessesCannotGiveAUserAndAGroupOneName() {
	stores := []process{t.open(), t.open()}
	for round := range 20 {
		names := []string{"finance" + strconv.Itoa(round), "clerk" + strconv.Itoa(round)}
		errs := together(2, func(i int) error {
			return second(stores[i].Users.Change(names[i], func(u *User) (*AuditEntry, error) {
				u.Groups = names[:i]
				return &AuditEntry{}, nil
			}))
		})
		t.equal("just one is refused", (errs[0] == nil) != (errs[1] == nil), true)
	}
}
