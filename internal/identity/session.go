package identity

import (
	"context"
	"slices"
	"time"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/store"
)

const (
	sessionLife = 14 * 24 * time.Hour
	linkLife    = 24 * time.Hour
)

// byLink labels a session whose user may have forgotten their password.
const byLink = "link"

// SignInInput is a name and a password, or else the token of a one-time link.
type SignInInput struct {
	Name     string `json:"name,omitempty"`
	Password string `json:"password,omitempty"`
	Link     string `json:"link,omitempty"`
}

// A Session is a signed-in user. Its secret goes into a cookie, never into a body.
type Session struct {
	Me
	Secret    string    `json:"-"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Me is the caller.
type Me struct {
	auth.Caller
	// HasPassword is false after a one-time link, which is how a forgotten password is replaced.
	HasPassword bool `json:"has_password"`
	// Identity tells the user from an earlier one of the same name.
	Identity string `json:"person"`
}

// SignIn starts a session.
func (d *Directory) SignIn(ctx context.Context, in SignInInput) (*Session, error) {
	if in.Link != "" {
		b, err := d.bearer(ctx, in.Link, store.Link)
		if err == nil {
			err = d.store.Users.RemoveToken(b.Token.ID, store.AuditEntry{Actor: b.User.Name, Action: "link.use", Subject: b.Token.ID})
		}
		if code := fault.CodeOf(err); code == fault.Unauthenticated || code == fault.NotFound {
			return nil, fault.New(fault.Unauthenticated, "this link has been used or has expired: ask an admin for a new one")
		}
		if err != nil {
			return nil, err
		}
		return d.startSession(&b.User, byLink, linkLife)
	}
	name, _ := auth.CleanName(in.Name)
	u, err := d.store.Users.Get(ctx, name)
	if fault.CodeOf(err) == fault.NotFound {
		u = &store.User{}
	} else if err != nil {
		return nil, err
	}
	if d.passwordMatches(in.Password, u.Password) && !u.Disabled {
		return d.startSession(u, "password", sessionLife)
	}
	// An unknown name is not logged: it is often a password typed in the wrong place.
	if err := d.store.Log(store.AuditEntry{Action: "session.refuse", Subject: u.Name}); err != nil {
		return nil, err
	}
	return nil, fault.New(fault.Unauthenticated, "the name or the password is wrong")
}

func (d *Directory) startSession(u *store.User, method string, life time.Duration) (*Session, error) {
	signIn := store.AuditEntry{Actor: u.Name, Action: "session.start", Subject: u.Name, Detail: map[string]any{"method": method}}
	issued, err := d.issue(store.Token{Kind: store.Session, User: u.Name, Label: method}, auth.NewToken(), life, signIn)
	if err != nil {
		return nil, err
	}
	return &Session{Me{u.Caller, u.Password != "" && method != byLink, u.Person()}, issued.Secret, issued.ExpiresAt}, nil
}

// Me describes a caller.
func (d *Directory) Me(ctx context.Context, caller *auth.Caller) *Me {
	u, err := d.store.Users.Get(ctx, caller.Name)
	return &Me{*caller, err == nil && u.Password != "" && !caller.ByLink, caller.Person()}
}

// PasswordInput changes the caller's password.
type PasswordInput struct {
	Current string `json:"current,omitempty"` // if Me.HasPassword
	New     string `json:"new"`
}

// ChangePassword ends all of the caller's sessions and starts a new one. A token may not do this,
// or one with few roles could sign in with all that its user has.
func (d *Directory) ChangePassword(ctx context.Context, caller *auth.Caller, in PasswordInput) (*Session, error) {
	if caller.Session == "" {
		return nil, fault.New(fault.Forbidden, "sign in to change your password; a token cannot")
	}
	u, err := d.store.Users.Get(ctx, caller.Name)
	switch {
	case err != nil:
		return nil, err
	case u.Subject != "":
		return nil, fault.New(fault.Forbidden, "you sign in through your organisation, so you have no password here")
	case u.Password != "" && !caller.ByLink && !d.passwordMatches(in.Current, u.Password):
		return nil, fault.New(fault.Forbidden, "the current password is wrong")
	}
	hash, err := d.hashPassword(in.New)
	if err != nil {
		return nil, err
	}
	u, err = d.store.Users.Change(caller.Name, func(u *store.User) (*store.AuditEntry, error) {
		if u.CreatedAt.IsZero() || u.Person() != caller.Person() { // removed while the hash was made
			return nil, errUnknownToken
		}
		u.Password = hash
		return rightsEntry(ctx, u, settingsOf(u), true), nil
	})
	if err != nil {
		return nil, err
	}
	return d.startSession(u, "password", sessionLife)
}

func (d *Directory) hashPassword(password string) (string, error) {
	d.hashing <- struct{}{}
	defer func() { <-d.hashing }()
	return auth.HashPassword(password)
}

func (d *Directory) passwordMatches(password, hash string) bool {
	d.hashing <- struct{}{}
	defer func() { <-d.hashing }()
	return auth.PasswordMatches(password, hash)
}

// Invite returns the token of a link that signs a user in once, within a day. The receipt may be nil.
func (d *Directory) Invite(ctx context.Context, name string, receipt *store.Receipt) (*Issued, error) {
	u, err := d.User(ctx, name)
	if err != nil {
		return nil, err
	}
	return d.issueFor(ctx, store.Token{Kind: store.Link, User: u.Name}, linkLife, "link.create", receipt)
}

// FirstAdmin returns a link's token for the user admin, or nil once some admin can sign in.
func (d *Directory) FirstAdmin(ctx context.Context) (*Issued, error) {
	users, err := d.store.Users.List(ctx, "", 0)
	canSignIn := func(u *store.User) bool {
		return u.Holds(auth.Admin) && !u.Disabled && (u.Password != "" || u.Subject != "")
	}
	if err != nil || slices.ContainsFunc(users, canSignIn) {
		return nil, err
	}
	const name = "admin"
	// Someone else may have been given that name. They are not made an admin for it.
	if at := slices.IndexFunc(users, func(u *store.User) bool { return u.Name == name }); at < 0 {
		_, err = d.PutUser(ctx, UserChange{Name: name, Roles: []auth.Role{auth.Admin}}, nil)
	} else if !users[at].Holds(auth.Admin) || users[at].Disabled {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return d.Invite(ctx, name, nil)
}
