package api

import "pawl/internal/app"

// The routes of sessions, users and tokens.
var (
	_  = route("GET /session/methods", "List the ways to sign in", (*app.App).SignInMethods).open()
	_  = route("POST /session", "Sign in", (*app.App).SignIn).open().throttle()
	_  = route("DELETE /session", "Sign out", (*app.App).SignOut)
	Me = route("GET /me", "Read the caller", (*app.App).Me)
	_  = route("POST /me/password", "Change the caller's password", (*app.App).ChangePassword).throttle()

	Users      = route("GET /users", "List users", (*app.App).Users)
	User       = route("GET /users/{name}", "Read a user", (*app.App).User)
	PutUser    = route("PUT /users/{name}", "Add or change a user", (*app.App).PutUser)
	RemoveUser = route("DELETE /users/{name}", "Remove a user", (*app.App).RemoveUser)
	Invite     = route("POST /users/{name}/link", "Make a one-time sign-in link", (*app.App).Invite)
	Groups     = route("GET /groups", "List groups", (*app.App).Groups)

	Tokens      = route("GET /tokens", "List API tokens", (*app.App).Tokens)
	CreateToken = route("POST /tokens", "Make an API token", (*app.App).CreateToken)
	RevokeToken = route("DELETE /tokens/{id}", "Revoke an API token", (*app.App).RevokeToken)
)
