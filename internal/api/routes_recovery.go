package api

import "pawl/internal/app"

// The routes of a database that was restored from a backup.
var (
	Recovery      = route("GET /recovery", "Say whether the database was restored, and what waits because of that", (*app.App).Recovery)
	BeginRecovery = route("POST /recovery/begin", "Say that the database was restored", (*app.App).BeginRecovery)
	EndRecovery   = route("POST /recovery/end", "Send or drop the held notices, or say that the database was only moved", (*app.App).EndRecovery)
)
