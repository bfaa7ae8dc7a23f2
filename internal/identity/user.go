package identity

import (
	"cmp"
	"context"
	"maps"
	"net/mail"
	"reflect"
	"slices"

	"pawl/internal/auth"
	"pawl/internal/check"
	"pawl/internal/fault"
	"pawl/internal/store"
	"pawl/internal/value"
)

// A UserChange makes or changes a user. What it leaves out stays as it is.
type UserChange struct {
	Name     string      `json:"name"`
	Roles    []auth.Role `json:"roles,omitzero"`
	Groups   []string    `json:"groups,omitzero"`
	Email    *string     `json:"email,omitempty"`
	Disabled *bool       `json:"disabled,omitempty"`
	Password string      `json:"password,omitempty"`
}

// PutUser makes or changes a user. A guard, if given, sees them as they are in the same transaction.
func (d *Directory) PutUser(ctx context.Context, in UserChange, guard func(*store.User) error) (*store.User, error) {
	err := in.clean()
	if err != nil {
		return nil, err
	}
	var hash string
	if in.Password != "" {
		if hash, err = d.hashPassword(in.Password); err != nil {
			return nil, err
		}
	}
	return d.store.Users.Change(in.Name, func(u *store.User) (*store.AuditEntry, error) {
		if guard != nil {
			if err := guard(u); err != nil {
				return nil, err
			}
		}
		if hash != "" && u.Subject != "" { // it would outlast their leaving the provider
			return nil, fault.New(fault.Conflict, "%s signs in through OIDC, and so has no password", u.Name)
		}
		wasAdmin, before := u.Holds(auth.Admin) && !u.Disabled, settingsOf(u)
		if in.Roles != nil {
			u.Roles = in.Roles
		}
		if in.Groups != nil {
			u.Groups = in.Groups
		}
		u.Email, u.Disabled, u.Password = *cmp.Or(in.Email, &u.Email), *cmp.Or(in.Disabled, &u.Disabled), cmp.Or(hash, u.Password)
		if u.Name == auth.Name(ctx) && wasAdmin && (u.Disabled || !u.Holds(auth.Admin)) {
			return nil, fault.New(fault.Conflict, "you cannot lock yourself out; another admin can do this")
		}
		return rightsEntry(ctx, u, before, hash != ""), nil
	})
}

func settingsOf(u *store.User) map[string]any {
	return map[string]any{"roles": append([]auth.Role{}, u.Roles...), "groups": append([]string{}, u.Groups...), "email": u.Email, "disabled": u.Disabled}
}

// rightsEntry holds a user's settings, and under "was" the earlier values of those that have changed.
func rightsEntry(ctx context.Context, u *store.User, before map[string]any, newPassword bool) *store.AuditEntry {
	action, detail := "user.add", settingsOf(u)
	if !u.CreatedAt.IsZero() {
		maps.DeleteFunc(before, func(name string, was any) bool { return reflect.DeepEqual(was, detail[name]) })
		action, detail["was"] = "user.change", before
	}
	detail["new_password"] = newPassword
	return &store.AuditEntry{Actor: auth.Name(ctx), Action: action, Subject: u.Name, Detail: detail}
}

func (in *UserChange) clean() (err error) {
	if in.Name, err = auth.CleanName(in.Name); err != nil {
		return err
	}
	for _, role := range in.Roles {
		if !slices.Contains(auth.Roles, role) {
			return invalid("%s is no role; there are %s", value.Brief(string(role)), auth.Roles)
		}
	}
	for i, group := range in.Groups {
		if in.Groups[i], err = auth.CleanGroup(group); err != nil {
			return err
		}
	}
	if in.Email != nil && *in.Email != "" {
		address, err := mail.ParseAddress(*in.Email)
		if err != nil {
			return invalid("%s is no mail address", value.Brief(*in.Email))
		}
		in.Email = &address.Address
	}
	in.Roles, in.Groups = union(in.Roles), union(in.Groups)
	return nil
}

// union returns the lists' entries in order, each once. It keeps nil apart from empty.
func union[T cmp.Ordered](first []T, more ...T) []T {
	all := append(slices.Clone(first), more...)
	slices.Sort(all)
	return slices.Compact(all)
}

// User returns a user, however their name is spelt.
func (d *Directory) User(ctx context.Context, name string) (*store.User, error) {
	name, err := auth.CleanName(name)
	if err != nil {
		return nil, err
	}
	return d.store.Users.Get(ctx, name)
}

// RemoveUser deletes a user and their tokens, and returns the name as it was kept.
func (d *Directory) RemoveUser(ctx context.Context, name string, guard func(*store.User) error) (string, error) {
	name, err := auth.CleanName(name)
	if err != nil {
		return "", err
	}
	if name == auth.Name(ctx) {
		return "", fault.New(fault.Conflict, "you cannot remove yourself; another admin can do this")
	}
	return name, d.store.Users.Remove(name, guard, store.AuditEntry{Actor: auth.Name(ctx), Action: "user.remove", Subject: name})
}

// Headcount returns a function that counts the enabled users among some names.
func (d *Directory) Headcount(ctx context.Context) (check.Headcount, error) {
	users, err := d.store.Users.List(ctx, "", 0)
	return func(names []string, approvers bool) (n int) {
		for _, u := range users {
			if !u.Disabled && u.Among(names) && (!approvers || u.Holds(auth.Approver)) {
				n++
			}
		}
		return n
	}, err
}
