package store

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

func entryOf(name, key string) []Entry {
	return []Entry{{Document: Document{Name: name, Key: key, At: time.Now()}, Text: name, Terms: []byte{0}}}
}

func byCall(key string) AuditEntry {
	return AuditEntry{Action: "bucket.write", Receipt: (&Receipt{ID: key}).ForRun("run")}
}

func (t suite) TestChangesOfEntriesAreAtomicAcrossProcesses() {
	first, second := t.open(), t.open()
	c := t.collection(first, Bucket, "state")
	var added, fresh atomic.Int64
	var writers sync.WaitGroup
	for i := range 8 {
		s, name := []process{first, second}[i%2], fmt.Sprint(i)
		writers.Go(func() {
			once, err := s.Library.ChangeEntries(c, EntryChange{Unless: "seen", Add: entryOf("add"+name, "seen")}, byCall("add"+name))
			put, errPut := s.Library.ChangeEntries(c, EntryChange{Remove: []string{"last"}, Add: entryOf("put"+name, "last")}, byCall("put"+name))
			if err != nil || errPut != nil {
				t.Error(err, errPut)
			}
			if !once.Declined {
				added.Add(1)
			}
			fresh.Add(1 - put.Removed)
		})
	}
	writers.Wait()
	if held := t.collection(first, Bucket, "state").Documents; added.Load() != 1 || fresh.Load() != 1 || held != 2 {
		t.Errorf("%d adds and %d puts found their key new, and the bucket holds %d", added.Load(), fresh.Load(), held)
	}
}

func (t suite) TestARepeatedChangeGivesItsFirstResult() {
	s := t.open()
	c := t.collection(s, Bucket, "state")
	calls := []struct {
		EntryChange
		want Changed
	}{
		{EntryChange{Unless: "k", Add: entryOf("a", "k")}, Changed{}},
		{EntryChange{Unless: "k", Add: entryOf("b", "k")}, Changed{Declined: true}},
		{EntryChange{Add: entryOf("c", "k")}, Changed{}},
		{EntryChange{Remove: []string{"k"}}, Changed{Removed: 2}},
		{EntryChange{Remove: []string{"j"}}, Changed{}},
		{EntryChange{Remove: []string{"j"}, Add: entryOf("d", "j")}, Changed{}},
	}
	for round := range 2 {
		for i, call := range calls {
			if got, err := s.Library.ChangeEntries(c, call.EntryChange, byCall(fmt.Sprint(i))); err != nil || got != call.want {
				t.Errorf("round %d, call %d: got %+v (%v), want %+v", round, i, got, err, call.want)
			}
		}
	}
	left, err := s.Library.FirstPassages(t.Context(), c.ID, "", 99, 99)
	if t.ok(err); len(left) != 1 || left[0].Text != "d" || left[0].Number != 2 {
		t.Errorf("the bucket holds %+v", left)
	}
}
