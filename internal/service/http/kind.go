package http

import (
	"pawl/internal/config"
	"pawl/internal/service"
)

// Kind describes the service.
var Kind = &service.Kind{
	Kind: config.Kind{
		Name: "http", Label: "HTTP API", Help: "Requests to any API, with its credentials added.", Check: checkAccount,
		Settings: []config.Setting{
			{Name: "url", Label: "Address", Help: "A step can give a path below it. Credentials are sent nowhere else.", URL: true},
			{Name: "headers"}, {Name: "query"},
			{Name: "user", Help: "For basic authentication.", Incidental: true, Advanced: true}, {Name: "password", Secret: true, Advanced: true},
			{Name: "oauth", Advanced: true},
			{Name: "read_only", Label: "Paths at which a POST only reads", Help: "Such as /graphql or /search. The tool query sends to them without approval."},
		},
	},
	Implicit:  "http",
	ManyHosts: true,
	New:       New,
}

func checkAccount(a *config.Account) string {
	if a.Settings["url"] == "" && (a.Headers != nil || a.Query != nil || a.OAuth != nil || a.Settings["password"] != "" || a.ReadOnly != nil) {
		return "url is missing: headers, query and tokens are sent only to addresses under it"
	} else if a.Settings["user"] != "" && a.Settings["password"] == "" {
		return "password is missing. For an API that takes its key as the user, give the key as password, and no user"
	}
	return ""
}
