package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"math"
	"slices"
	"time"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/value"
)

// Users keeps users, with their sessions and tokens.
type Users struct {
	*database
	bearers sharedReads[string, Bearer] // every call of the API reads one
}

// A User is someone who can sign in or hold a token.
type User struct {
	auth.Caller
	Email     string    `json:"email,omitempty"`
	Disabled  bool      `json:"disabled"`
	Subject   string    `json:"subject,omitempty"` // at the OIDC provider, if that signs them in
	CreatedAt time.Time `json:"created_at"`
	Hash      string    `json:"etag"` // set by User, Users and ChangeUser

	Password string  `json:"-"` // its hash
	Away     Absence `json:"-"`
}

// ETag identifies the person, with all that an admin can read of them.
func (u *User) ETag() string { return u.Hash }

func (u *User) hash() {
	sum := sha256.Sum256(value.Encode([]any{u.Person(), u.Roles, u.Groups, u.Email, u.Disabled}))
	u.Hash = hex.EncodeToString(sum[:16])
}

const userColumns = `users.name, users.roles, users.memberships, users.email, users.disabled, users.subject, users.password, users.created_at,
	users.number, users.since, users.deputy, users.away_from, users.away_until`

func (u *User) columns() []any {
	return []any{&u.Name, document{&u.Roles}, document{&u.Groups}, &u.Email, &u.Disabled, &u.Subject, &u.Password, moment{&u.CreatedAt}, &u.Number, &u.Since,
		&u.Away.Deputy, moment{&u.Away.From}, moment{&u.Away.Until}}
}

func scanUser(rows *sql.Rows) (*User, error) {
	var u User
	err := rows.Scan(u.columns()...)
	u.hash()
	return &u, err
}

// Get returns one user.
func (s *Users) Get(ctx context.Context, name string) (*User, error) {
	u, err := user(ctx, s.reader, name)
	if err != nil {
		return u, err
	}
	return u, s.addPrincipals(ctx, u)
}

func user(ctx context.Context, s *session, name string) (*User, error) {
	return one(ctx, s, "user "+name, scanUser, `SELECT `+userColumns+` FROM users WHERE name = $1`, name)
}

// List lists users by name. A limit of 0 is none.
func (s *Users) List(ctx context.Context, after string, limit int) ([]*User, error) {
	list, err := all(ctx, s.reader, scanUser, `SELECT `+userColumns+` FROM users WHERE name > $1 ORDER BY name LIMIT $2`, after, cmp.Or(limit, math.MaxInt32))
	if err != nil {
		return nil, err
	}
	return list, s.addPrincipals(ctx, list...)
}

// Change makes or changes a user in one transaction. The function gets them as they are, with
// a zero CreatedAt if they are new, and returns the audit entry to log, or nil to change nothing. A new
// password or a disabling ends their sessions.
func (s *Users) Change(name string, change func(*User) (*AuditEntry, error)) (changed *User, err error) {
	err = s.write(func(ctx context.Context, tx *session) error {
		if err := tx.inTurn(ctx, "users"); err != nil {
			return err
		}
		u, err := user(ctx, tx, name)
		if fault.CodeOf(err) == fault.NotFound {
			u = &User{Caller: auth.Caller{Name: name, Roles: []auth.Role{}, Groups: []string{}}}
		} else if err != nil {
			return err
		}
		password, was := u.Password, u.Caller
		was.Groups = slices.Clone(was.Groups)
		audit, err := change(u)
		if changed = u; err != nil || audit == nil {
			return err
		}
		if err := distinct(ctx, tx, u); err != nil {
			return err
		}
		if u.CreatedAt.IsZero() {
			u.CreatedAt = time.Now().UTC().Truncate(time.Millisecond)
			if err := enrol(ctx, tx, u); err != nil {
				return err
			}
		}
		u.hash()
		err = tx.do(ctx, `INSERT INTO users (name, roles, memberships, email, disabled, subject, password, created_at, number, since)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (name) DO UPDATE SET roles = excluded.roles, memberships = excluded.memberships,
			email = excluded.email, disabled = excluded.disabled, subject = excluded.subject, password = excluded.password`,
			name, value.Encode(u.Roles), value.Encode(u.Groups), u.Email, u.Disabled, u.Subject, u.Password, millis(u.CreatedAt), u.Number, u.Since)
		if err == nil && (u.Disabled || u.Password != password) {
			err = tx.do(ctx, `DELETE FROM tokens WHERE holder = $1 AND kind <> $2`, name, string(APIToken))
		}
		if err == nil {
			err = withdrawSignatures(ctx, tx, was, u, audit.Actor)
		}
		if err != nil {
			return err
		}
		return audit.log(ctx, tx)
	})
	return changed, err
}

// distinct keeps users' and groups' names apart. A `by` lists both, so a user named like a group
// could sign for it.
func distinct(ctx context.Context, tx *session, u *User) error {
	memberships, err := all(ctx, tx, func(rows *sql.Rows) (groups []string, err error) {
		err = rows.Scan(document{&groups})
		return groups, err
	}, `SELECT DISTINCT memberships FROM users WHERE name <> $1`, u.Name)
	if err != nil {
		return err
	}
	if slices.Contains(slices.Concat(append(memberships, u.Groups)...), u.Name) {
		return fault.New(fault.Conflict, "%s is the name of a group, so no user can have it", u.Name)
	}
	for _, group := range u.Groups {
		if _, err := user(ctx, tx, group); err == nil {
			return fault.New(fault.Conflict, "%s is the name of a user, so no group can have it", group)
		} else if fault.CodeOf(err) != fault.NotFound {
			return err
		}
	}
	return nil
}

// Remove deletes a user and their tokens, unless check refuses.
func (s *Users) Remove(name string, check func(*User) error, d AuditEntry) error {
	return s.audited(d, func(ctx context.Context, tx *session) error {
		if err := tx.inTurn(ctx, "users"); err != nil {
			return err
		}
		u, err := one(ctx, tx, "user "+name, scanUser, `DELETE FROM users WHERE name = $1 RETURNING `+userColumns, name)
		if err == nil && check != nil {
			err = check(u)
		}
		if err == nil {
			err = withdrawSignatures(ctx, tx, u.Caller, nil, d.Actor)
		}
		if err != nil {
			return err
		}
		// The next user of that name is nobody's deputy.
		if err := tx.do(ctx, `UPDATE users SET deputy = '', away_from = NULL, away_until = NULL WHERE deputy = $1`, name); err != nil {
			return err
		}
		return tx.do(ctx, `DELETE FROM tokens WHERE holder = $1`, name)
	})
}
