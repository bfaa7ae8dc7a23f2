package trigger

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pawl/internal/machine"
	"pawl/internal/secret"
	"pawl/internal/store"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
	"pawl/internal/workflow"
)

var must = testenv.OK

func publish(t *testing.T, s *store.Store, kind string) store.Trigger {
	t.Helper()
	edition := store.Edition{Name: "w", Trigger: kind, Hash: "h", Source: []byte("-"), At: time.Now()}
	audit := store.AuditEntry{Action: "test"}
	must(t, s.Workflows.SaveDraft("w", edition, "", audit))
	must(t, s.Workflows.Publish("w", store.Version{Number: 1, Edition: edition}, audit))
	stored, err := s.Triggers.Get(t.Context(), "w")
	must(t, err)
	return stored
}

func TestACursorMovesOnlyFromWhereItIs(t *testing.T) {
	for name, open := range map[string]func(*testing.T) (*store.Store, error){
		"SQLite": func(t *testing.T) (*store.Store, error) { return store.OpenSQLite(t.Context(), t.TempDir()) },
		"Postgres": func(t *testing.T) (*store.Store, error) {
			return store.OpenPostgres(t.Context(), storetest.StartPostgres(t).Database(t))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := open(t)
			must(t, err)
			defer s.Close()
			stored := publish(t, s, "schedule")
			start := func(key, from, to string) error {
				checkpoint := &store.Checkpoint{Activation: stored.Activation, From: from, Cursor: to}
				hold, err := s.Create(t.Context(), store.Run{ID: key, Key: key, Workflow: "w", Version: 1, StartedAt: time.Now(), With: []store.Write{checkpoint.Write()}})
				must(t, err)
				_, err = hold.Append(store.Batch{RunState: store.RunState{Status: "running", Summary: []byte("{}"), UpdatedAt: time.Now()}, Release: true})
				return err
			}
			must(t, start("first", "", "1"))
			if err := start("late", "", "2"); !errors.Is(err, store.ErrRetired) {
				t.Errorf("a node that was overtaken got %v", err)
			}
			must(t, s.Workflows.Activate("w", false, store.AuditEntry{Action: "test"}))
			if err := start("retired", "", "2"); !errors.Is(err, store.ErrRetired) {
				t.Errorf("a deactivated trigger got %v", err)
			}
			if last, err := s.Triggers.LastRun(t.Context(), "w", false); err != nil || last.ID != "first" {
				t.Errorf("the last run is %+v, %v", last, err)
			}
		})
	}
}

func TestPeopleHearOfATriggerThatFailsForLongerThanTheGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := store.OpenSQLite(t.Context(), t.TempDir())
		must(t, err)
		defer s.Close()
		stored, heard := publish(t, s, "webhook"), make(chan time.Duration, 100)
		vault := secret.NewVault(s.Secrets, t.TempDir()+"/key")
		k := &Keeper{Options: Options{
			Store: s, Secrets: secret.NewResolver(vault), Log: slog.New(slog.DiscardHandler),
			Program: func(context.Context, string) (*machine.Program, error) {
				return &machine.Program{Workflow: &workflow.Workflow{Trigger: workflow.Trigger{Type: workflow.Webhook, Secret: "hook"}}}, nil
			},
			Unhealthy: func(_ string, since time.Time, _ error) error { heard <- time.Since(since); return nil },
		}}
		go k.keep(t.Context(), stored.Activation)
		if after := <-heard; after < Grace || after > Grace+recheck {
			t.Errorf("they heard after %s", after)
		}
		must(t, vault.Put(t.Context(), "hook", "a long secret"))
		time.Sleep(recheck + time.Second)
		if stored, _ = s.Triggers.Get(t.Context(), "w"); !stored.FailingSince.IsZero() || !strings.Contains(stored.Error, "pawl secret add hook") {
			t.Errorf("once mended it stands at %+v", stored.TriggerHealth)
		}
	})
}
