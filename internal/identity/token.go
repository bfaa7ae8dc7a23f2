package identity

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/value"
)

// TokenInput asks for an API token. A user who does not exist is made, with its roles and groups.
// One who does must have them already.
type TokenInput struct {
	User      string      `json:"user"`
	Roles     []auth.Role `json:"roles,omitempty"` // the token holds only these; by default, whichever its user holds
	Groups    []string    `json:"groups,omitempty"`
	Label     string      `json:"label,omitempty"`
	ExpiresIn string      `json:"expires_in,omitempty"` // such as 90d; by default never
	Key       string      `json:"-" header:"Idempotency-Key"`
}

// An Issued is a token with its secret, which is shown this once.
type Issued struct {
	Secret string `json:"token"`
	store.Token
}

// CreateToken makes an API token. The receipt may be nil.
func (d *Directory) CreateToken(ctx context.Context, in TokenInput, receipt *store.Receipt) (*Issued, error) {
	holder := UserChange{Name: in.User, Roles: in.Roles, Groups: in.Groups}
	if err := holder.clean(); err != nil {
		return nil, err
	}
	var life value.Duration
	if in.ExpiresIn != "" {
		var err error
		if life, err = value.ParseDuration(in.ExpiresIn); err != nil || life == 0 {
			return nil, invalid("expires_in: %s is no length of time such as 90d", value.Brief(in.ExpiresIn))
		}
	}
	if len(in.Label) > 200 || strings.ContainsRune(in.Label, 0) {
		return nil, invalid("a token's label is a text of at most 200 bytes")
	}
	_, err := d.store.Users.Change(holder.Name, func(u *store.User) (*store.AuditEntry, error) {
		isNew := u.CreatedAt.IsZero()
		if isNew {
			u.Roles, u.Groups = union(u.Roles, holder.Roles...), union(u.Groups, holder.Groups...)
		}
		if err := holder.heldBy(u); err != nil || !isNew {
			return nil, err
		}
		return rightsEntry(ctx, u, nil, false), nil
	})
	if err != nil {
		return nil, err
	}
	token := store.Token{Kind: store.APIToken, User: holder.Name, Label: in.Label, Roles: holder.Roles}
	return d.issueFor(ctx, token, time.Duration(life), "token.create", receipt)
}

// heldBy says what a user lacks for a token. It would outlast the token if they were given it.
func (in UserChange) heldBy(u *store.User) error {
	for _, role := range in.Roles {
		if !u.Holds(role) {
			return fault.New(fault.Conflict, "%s does not have the role %s, and a token gives its user none: change the user first, or name a new one", u.Name, role)
		}
	}
	for _, group := range in.Groups {
		if !slices.Contains(u.Groups, group) {
			return fault.New(fault.Conflict, "%s is not in the group %s, and a token puts its user in none: change the user first, or name a new one", u.Name, group)
		}
	}
	if len(u.Roles) == 0 {
		return invalid("%s has no role yet: give them one of %s", u.Name, auth.Roles)
	}
	return nil
}

// issueFor issues a token that the caller has asked for, in such a way that SameToken can show it again.
func (d *Directory) issueFor(ctx context.Context, token store.Token, life time.Duration, action string, receipt *store.Receipt) (*Issued, error) {
	caller, err := auth.Require(ctx)
	if err != nil {
		return nil, err
	}
	salt := rand.Text()
	return d.issue(token, caller.DeriveToken(salt), life, store.AuditEntry{Actor: caller.Name, Action: action, Subject: token.User, Receipt: receipt.For(salt)})
}

// SameToken returns a token again to the caller who asked for it, by what its receipt says was made.
func (d *Directory) SameToken(ctx context.Context, caller *auth.Caller, salt string) (*Issued, error) {
	secret := caller.DeriveToken(salt)
	b, err := d.store.Users.Bearer(ctx, auth.HashToken(secret))
	if fault.CodeOf(err) == fault.NotFound {
		err = fault.New(fault.Conflict, "this Idempotency-Key has made a token, which has ended, or is shown again only to the token or session that asked for it: take a new key")
	}
	if err != nil {
		return nil, err
	}
	return &Issued{secret, b.Token}, nil
}

func (d *Directory) issue(token store.Token, secret string, life time.Duration, audit store.AuditEntry) (*Issued, error) {
	token.CreatedAt = time.Now().UTC().Truncate(time.Millisecond)
	token.ID = store.NewID(token.CreatedAt)
	if life > 0 {
		token.ExpiresAt = token.CreatedAt.Add(life)
	}
	if audit.Detail == nil {
		audit.Detail = token
	}
	return &Issued{secret, token}, d.store.Users.PutToken(token, auth.HashToken(secret), audit)
}

var errUnknownToken = fault.New(fault.Unauthenticated, "the token is not known, has expired or was revoked")

func (d *Directory) bearer(ctx context.Context, secret string, kind store.TokenKind) (*store.Bearer, error) {
	b, err := d.store.Users.Bearer(ctx, auth.HashToken(secret))
	switch {
	case fault.CodeOf(err) == fault.NotFound:
		return nil, errUnknownToken
	case err != nil:
		return nil, err
	case b.Token.Kind != kind, b.User.Disabled, !b.Token.ExpiresAt.IsZero() && b.Token.ExpiresAt.Before(time.Now()):
		return nil, errUnknownToken
	}
	return b, nil
}

// Authenticate returns the caller behind an API token or a session, with the roles that they hold now.
func (d *Directory) Authenticate(ctx context.Context, secret string, kind store.TokenKind) (*auth.Caller, error) {
	b, err := d.bearer(ctx, secret, kind)
	if err != nil {
		return nil, err
	}
	caller := &b.User.Caller
	caller.CameWith(secret)
	if len(b.Token.Roles) > 0 {
		held := *caller
		caller.Roles = slices.DeleteFunc(slices.Clone(auth.Roles), func(role auth.Role) bool {
			return !held.Holds(role) || !(&auth.Caller{Roles: b.Token.Roles}).Holds(role)
		})
	}
	if kind == store.Session {
		caller.Session, caller.ByLink = b.Token.ID, b.Token.Label == byLink
	}
	return caller, nil
}
