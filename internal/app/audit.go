package app

import (
	"context"

	"pawl/internal/auth"
	"pawl/internal/store"
)

func auditEntry(ctx context.Context, action, subject string, detail any) store.AuditEntry {
	return store.AuditEntry{Actor: auth.Name(ctx), Action: action, Subject: subject, Detail: detail}
}

// An AuditFilter selects lines of the audit log.
type AuditFilter struct {
	Actor   string `json:"actor,omitempty"`
	Action  string `json:"action,omitempty"` // such as request.approve, or just request
	Subject string `json:"subject,omitempty"`
	Period
}

// AuditInput selects a page of them.
type AuditInput struct {
	AuditFilter
	Page
}

// AuditLog is a page of the audit log, newest first.
type AuditLog struct {
	Entries []store.AuditEntry `json:"entries"`
	Next    string             `json:"next,omitempty"`
}

// Audit reads the audit log.
func (a System) Audit(ctx context.Context, in AuditInput) (*AuditLog, error) {
	if _, err := authorize(ctx, readAudit, nil); err != nil {
		return nil, err
	}
	since, until, err := in.read()
	if err != nil {
		return nil, err
	}
	entries, err := a.store.AuditEntries(ctx, store.AuditFilter{
		Actor: in.Actor, Action: in.Action, Subject: in.Subject, Since: since, Until: until, Before: in.Cursor, Limit: in.size() + 1,
	})
	for i, entry := range entries {
		entries[i].Summary = summaryOf(entry)
	}
	log := &AuditLog{}
	log.Entries, log.Next = trim(in.Page, entries, func(d store.AuditEntry) string { return d.ID })
	return log, err
}
