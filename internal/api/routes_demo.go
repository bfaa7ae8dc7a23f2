package api

import "pawl/internal/app"

// Demo is the route of the demo's tour.
var Demo = route("demo", "GET /demo", "Say whether this is the demo, and list what its shop has paid", app.System.Demo)
