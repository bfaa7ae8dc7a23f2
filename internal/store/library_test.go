package store

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"pawl/internal/fault"
)

func (t suite) collection(s process, kind CollectionKind, name string) *Collection {
	t.Helper()
	t.ok(s.Library.PutCollection(kind, name, nil, nil, AuditEntry{}))
	c, err := s.Library.Collection(t.Context(), kind, name)
	t.ok(err)
	return c
}

func (t suite) TestADocumentIsReplacedAndRemovedWhole() {
	s := t.open()
	c := t.collection(s, Knowledge, "faq")
	t.ok(s.Library.PutDocument(c, Document{Name: "a", At: time.Now()}, make([]Passage, rowsAtOnce+1), []byte("a"), AuditEntry{}))
	t.ok(s.Library.PutDocument(c, Document{Name: "b", At: time.Now()}, []Passage{{Text: "b1"}, {Text: "b2"}}, []byte("b"), AuditEntry{}))
	t.ok(s.Library.PutDocument(c, Document{Name: "a", At: time.Now()}, []Passage{{Text: "new"}}, []byte("new"), AuditEntry{}))
	holds := func(want string) {
		t.Helper()
		passages, err := s.Library.Passages(t.Context(), c.ID, 0, 99, 99)
		t.ok(err)
		var got strings.Builder
		for _, p := range passages {
			fmt.Fprint(&got, p.Number, ":", p.Document.Name, ":", p.Text, " ")
		}
		t.ok(s.Library.Terms(t.Context(), c.ID, 0, func(number int64, terms []byte) { fmt.Fprintf(&got, "%d=%s ", number, terms) }))
		now := t.collection(s, Knowledge, "faq")
		if fmt.Fprint(&got, now.Documents, now.Passages); got.String() != want {
			t.Errorf("got %q, want %q", &got, want)
		}
	}
	holds("33:b:b1 34:b:b2 35:a:new 33=b 35=new 2 3")
	t.ok(s.Library.RemoveDocument(c, "b", AuditEntry{}))
	holds("35:a:new 35=new 1 1")
	t.ok(s.Library.RemoveCollection(c, nil, AuditEntry{}))
	holds("0 0")
	if err := s.Library.PutDocument(c, Document{Name: "late"}, nil, nil, AuditEntry{}); fault.CodeOf(err) != fault.NotFound {
		t.Errorf("a write to a removed collection: %v", err)
	}
}

func (t suite) TestAnEntryLandsOnceFromAnyProcess() {
	first, second := t.open(), t.open()
	c := t.collection(first, Bucket, "notes")
	var writers sync.WaitGroup
	for _, s := range []process{first, second, first, second} {
		writers.Go(func() {
			for i := range 5 {
				d := Document{Name: fmt.Sprint("run-", i), Key: fmt.Sprint(i % 2), Mark: 0xff, At: time.Now()}
				if err := s.Library.PutDocument(c, d, []Passage{{Text: d.Name}}, []byte{0}, AuditEntry{Action: "bucket.write"}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	odd, err := second.Library.FirstPassages(t.Context(), c.ID, "1", 99, 99)
	t.ok(err)
	entries, err := first.AuditEntries(t.Context(), AuditFilter{Action: "bucket", Limit: 99})
	t.ok(err)
	if len(odd) != 2 || odd[0].Text != "run-3" || odd[0].Document.Mark != 0xff || len(entries) != 5 || t.collection(first, Bucket, "notes").Numbered != 5 {
		t.Errorf("%+v, with %d audit entries", odd, len(entries))
	}
}

func (t suite) TestVectorsAreOfOneModel() {
	s := t.open()
	c := t.collection(s, Knowledge, "faq")
	t.ok(s.Library.PutDocument(c, Document{Name: "a", At: time.Now()}, make([]Passage, 2), []byte{0}, AuditEntry{}))
	put := func(c *Collection, model string, number int64) {
		t.ok(s.Library.PutVectors(c, Embedding{model, number + 1}, []Passage{{Number: number}}, [][]byte{[]byte(model)}))
	}
	of := func(model string) (found []string) {
		t.ok(s.Library.Vectors(t.Context(), c.ID, model, 0, 99, func(_ int64, vector []byte) { found = append(found, string(vector)) }))
		return found
	}
	put(c, "old", 0)
	put(c, "too late", 0)
	put(t.collection(s, Knowledge, "faq"), "old", 1)
	if !slices.Equal(of("old"), []string{"old", "old"}) {
		t.Errorf("got %v", of("old"))
	}
	if put(t.collection(s, Knowledge, "faq"), "new", 0); of("old") != nil || !slices.Equal(of("new"), []string{"new"}) {
		t.Errorf("got %v and %v", of("old"), of("new"))
	}
}

func (t suite) TestALateSyncOverwritesNothing() {
	s := t.open()
	t.ok(s.Library.PutSkill(&Skill{Name: "a", Revision: "1", CheckedAt: time.UnixMilli(1)}, nil, map[string][]byte{"SKILL.md": []byte("é"), "empty": nil}, AuditEntry{}))
	read, err := s.Library.Skill(t.Context(), "a")
	t.ok(err)
	for _, want := range []bool{true, false} {
		if claimed, err := s.Library.ClaimSkill(read, time.Now()); err != nil || claimed != want {
			t.Errorf("claimed: %v, %v", claimed, err)
		}
	}
	t.ok(s.Library.PutSkill(&Skill{Name: "a", Revision: "2", CheckedAt: time.Now()}, read, nil, AuditEntry{}))
	for range 2 { // after another sync, and after a removal
		if err := s.Library.PutSkill(read, read, nil, AuditEntry{}); fault.CodeOf(err) != fault.Stale {
			t.Errorf("a late sync: %v", err)
		}
		_ = s.Library.RemoveSkill("a", nil, AuditEntry{})
	}
	if files, err := s.Library.SkillFiles(t.Context(), "1"); err != nil || !slices.Equal(files, []SkillFile{{"SKILL.md", 2}, {"empty", 0}}) {
		t.Errorf("the revision has %v, %v", files, err)
	}
}

func (t suite) TestAnAgentIsGuardedAgainstALostUpdate() {
	s := t.open()
	for i, c := range []struct {
		was   string
		saves bool
	}{{"9", false}, {Absent, true}, {Absent, false}, {"1", true}, {"1", false}, {"", true}} {
		err := s.Library.PutAgent(&Agent{Name: "a", Hash: fmt.Sprint(i), At: time.Now(), Source: []byte("x")}, c.was, AuditEntry{})
		if c.saves != (err == nil) || err != nil && fault.CodeOf(err) != fault.Stale {
			t.Errorf("save %d: %v", i, err)
		}
	}
}
