package store

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/value"
)

// A TokenKind says what a token is good for.
type TokenKind string

// The kinds.
const (
	APIToken TokenKind = "api"
	Session  TokenKind = "session"
	Link     TokenKind = "link" // good for one sign-in

	LinkCode  TokenKind = "code"      // good for linking one account in Slack or Telegram
	Messenger TokenKind = "messenger" // such an account
)

// A Token stands for a user. Only its hash is stored.
type Token struct {
	ID        string      `json:"id"`
	Kind      TokenKind   `json:"-"`
	User      string      `json:"user"`
	Label     string      `json:"label,omitempty"`
	Roles     []auth.Role `json:"roles,omitempty"` // if set, it holds no more than these
	CreatedAt time.Time   `json:"created_at"`
	ExpiresAt time.Time   `json:"expires_at,omitzero"`
}

const tokenColumns = `tokens.id, tokens.kind, tokens.holder, tokens.label, tokens.roles, tokens.created_at, tokens.expires_at`

func (t *Token) columns() []any {
	return []any{&t.ID, &t.Kind, &t.User, &t.Label, document{&t.Roles}, moment{&t.CreatedAt}, moment{&t.ExpiresAt}}
}

// PutToken stores a token, and drops those that have expired.
func (s *Users) PutToken(t Token, hash string, d AuditEntry) error {
	return s.audited(d, func(ctx context.Context, tx *session) error {
		if err := tx.do(ctx, `DELETE FROM tokens WHERE expires_at < $1`, millis(t.CreatedAt)); err != nil {
			return err
		}
		return t.insert(ctx, tx, hash)
	})
}

func (t *Token) insert(ctx context.Context, tx *session, hash string) error {
	return tx.do(ctx, `INSERT INTO tokens (hash, id, kind, holder, label, roles, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		hash, t.ID, string(t.Kind), t.User, t.Label, value.Encode(t.Roles), millis(t.CreatedAt), millis(t.ExpiresAt))
}

// Redeem removes one token and stores another, in place of any with its hash. Of two callers, one gets NotFound.
func (s *Users) Redeem(id string, t Token, hash string, d AuditEntry) error {
	return s.audited(d, func(ctx context.Context, tx *session) error {
		if err := removeToken(ctx, tx, id); err != nil {
			return err
		}
		if err := tx.do(ctx, `DELETE FROM tokens WHERE hash = $1`, hash); err != nil {
			return err
		}
		return t.insert(ctx, tx, hash)
	})
}

// A Bearer is a token with its user.
type Bearer struct {
	Token Token
	User  User
}

// Bearer returns the token of a hash, expired or not.
func (s *Users) Bearer(ctx context.Context, hash string) (*Bearer, error) {
	return s.bearers.get(ctx, hash, func(ctx context.Context) (*Bearer, error) {
		var deputy bool
		b, err := one(ctx, s.reader, "such token", func(rows *sql.Rows) (*Bearer, error) {
			var b Bearer
			return &b, rows.Scan(append(append(b.Token.columns(), b.User.columns()...), &deputy)...)
		}, `SELECT `+tokenColumns+`, `+userColumns+`, EXISTS (SELECT 1 FROM users AS away WHERE away.deputy = users.name AND away.away_until > $2)
			FROM tokens JOIN users ON name = holder WHERE hash = $1`, hash, millis(time.Now()))
		if err == nil && deputy {
			err = s.addPrincipals(ctx, &b.User)
		}
		return b, err
	})
}

func scanToken(rows *sql.Rows) (*Token, error) {
	var t Token
	return &t, rows.Scan(t.columns()...)
}

// Token returns one of any kind.
func (s *Users) Token(ctx context.Context, id string) (*Token, error) {
	return one(ctx, s.reader, "token "+id, scanToken, `SELECT `+tokenColumns+` FROM tokens WHERE id = $1`, id)
}

// Tokens lists those of a kind, newest first: those of one user, or all.
func (s *Users) Tokens(ctx context.Context, kind TokenKind, user, before string, limit int) ([]*Token, error) {
	var q query
	q.where(true, `kind = ?`, string(kind))
	q.where(user != "", `holder = ?`, user)
	q.where(before != "", `id < ?`, before)
	text := `SELECT ` + tokenColumns + ` FROM tokens` + q.text + ` ORDER BY id DESC LIMIT ` + q.bind(limit)
	return all(ctx, s.reader, scanToken, text, q.args...)
}

// RemoveToken revokes a token. Of two callers, one gets NotFound.
func (s *Users) RemoveToken(id string, d AuditEntry) error {
	return s.writeAt(d.Subject, func(ctx context.Context, tx *session) error {
		removed, err := one(ctx, tx, "token "+id, scanToken, `DELETE FROM tokens WHERE id = $1 RETURNING `+strings.ReplaceAll(tokenColumns, "tokens.", ""), id)
		if err != nil {
			return err
		}
		if d.Detail == nil { // its id says nothing once it has gone
			d.Detail = removed
		}
		return d.log(ctx, tx)
	})
}

func removeToken(ctx context.Context, tx *session, id string) error {
	_, err := one(ctx, tx, "token "+id, column[string], `DELETE FROM tokens WHERE id = $1 RETURNING id`, id)
	return err
}
