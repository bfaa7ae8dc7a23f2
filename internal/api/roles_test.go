package api_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pawl/internal/auth"
)

// Who may use a route, beside admins.
var (
	admins     = list()
	developers = list("developer")
	starters   = list("developer", "requester")
	onlookers  = list("developer", "approver") // of a run that someone else started, and that asks for approval
	anyRole    = list("developer", "approver", "requester")
	signedIn   = list("developer", "approver", "requester", "roleless")
	everyone   = list("developer", "approver", "requester", "roleless", "nobody")
)

// A rule says who gets past a route's check. They may then meet any other refusal, such as that
// there is no such thing.
type rule struct {
	may  []string
	body string
	// hides says that someone who may not gets 404 and not 403, and so someone who may, never.
	hides bool
}

// rules has a line for every route. In a path, the workflow, run and request exist; any other name is x.
var rules = map[string]rule{
	"GET /openapi.json":    {may: everyone},
	"GET /session/methods": {may: everyone},
	"POST /session":        {may: everyone, body: `{"name": "pat", "password": "a long password"}`},
	"GET /oidc/start":      {may: everyone},
	"GET /oidc/callback":   {may: everyone},
	"DELETE /session":      {may: signedIn},
	"GET /me":              {may: signedIn},
	"POST /me/password":    {may: signedIn, body: `{"new": "a long password"}`},

	"GET /users":              {may: admins},
	"GET /users/{name}":       {may: admins},
	"PUT /users/{name}":       {may: admins},
	"DELETE /users/{name}":    {may: admins},
	"POST /users/{name}/link": {may: admins},
	"GET /groups":             {may: developers},
	"GET /tokens":             {may: admins},
	"POST /tokens":            {may: admins, body: `{"user": "x", "roles": ["admin"]}`},
	"DELETE /tokens/{id}":     {may: admins},
	"GET /secrets":            {may: admins},
	"PUT /secrets/{name}":     {may: admins, body: `{"value": "hush"}`},
	"DELETE /secrets/{name}":  {may: admins},
	"GET /audit":              {may: admins},
	"GET /audit/export":       {may: admins},

	"GET /linked-accounts":         {may: anyRole},
	"POST /linked-accounts/code":   {may: anyRole},
	"DELETE /linked-accounts/{id}": {may: anyRole},

	"POST /designs":                                {may: developers},
	"GET /workflows/{name}/design":                 {may: developers},
	"POST /workflows/{name}/design":                {may: developers},
	"POST /workflows/{name}/design/undo":           {may: developers},
	"POST /workflows/{name}/design/proposals/{id}": {may: developers},
	"POST /instructions/improve":                   {may: developers},

	"POST /check":      {may: developers},
	"POST /outline":    {may: developers},
	"GET /tools":       {may: developers},
	"POST /plans":      {may: developers},
	"GET /plans/tools": {may: developers},
	"POST /goals":      {may: developers},

	"GET /choices":           {may: developers},
	"POST /preview":          {may: developers, body: `{"source": "{}", "edits": []}`},
	"POST /preview/sample":   {may: developers},
	"POST /tools/choices":    {may: developers},
	"GET /apps":              {may: developers},
	"POST /preview/complete": {may: developers, body: `{"source": "{}", "edits": [], "path": []}`},
	"POST /preview/check":    {may: developers, body: `{"source": "{}", "edits": [], "part": []}`},

	"GET /workflows":                    {may: anyRole},
	"GET /offers":                       {may: starters},
	"GET /examples":                     {may: developers},
	"POST /workflows":                   {may: developers},
	"GET /workflows/{name}":             {may: anyRole},
	"PUT /workflows/{name}":             {may: developers, body: echo},
	"DELETE /workflows/{name}":          {may: developers},
	"POST /workflows/{name}/edits":      {may: developers, body: `{"edits": []}`},
	"POST /workflows/{name}/publish":    {may: developers},
	"GET /workflows/{name}/publish":     {may: developers},
	"GET /workflows/{name}/callers":     {may: developers},
	"GET /republish":                    {may: developers},
	"POST /republish":                   {may: developers},
	"POST /workflows/{name}/discard":    {may: developers},
	"POST /workflows/{name}/restore":    {may: developers, body: `{"version": 1}`},
	"POST /workflows/{name}/activate":   {may: developers},
	"POST /workflows/{name}/deactivate": {may: developers},
	"GET /workflows/{name}/versions":    {may: developers},
	"GET /workflows/{name}/diff":        {may: developers},
	"POST /workflows/{name}/runs":       {may: starters, body: `{"input": {"amount": 1}}`},

	"POST /workflows/{name}/chat":         {may: starters},
	"POST /chat":                          {may: developers},
	"GET /workflows/{name}/conversations": {may: anyRole},
	"GET /conversations/{id}":             {may: anyRole},
	"GET /conversations/{id}/events":      {may: anyRole},
	"DELETE /conversations/{id}":          {may: anyRole},

	"POST /runs":              {may: developers},
	"GET /runs":               {may: anyRole},
	"GET /runs/{id}":          {may: onlookers, hides: true},
	"GET /runs/{id}/steps":    {may: onlookers, hides: true},
	"GET /runs/{id}/requests": {may: onlookers, hides: true},
	"GET /runs/{id}/journal":  {may: onlookers, hides: true},
	"GET /runs/{id}/events":   {may: onlookers, hides: true},
	"POST /events/{name}":     {may: developers},
	"POST /runs/{id}/stop":    {may: developers, hides: true},
	"POST /runs/{id}/resume":  {may: developers, hides: true},
	"GET /runs/{id}/canvas":   {may: developers},
	"GET /runs/{id}/fork":     {may: developers},
	"GET /runs/{id}/fields":   {may: onlookers, hides: true},
	"GET /runs/{id}/files":    {may: onlookers, hides: true},
	"GET /runs/{id}/file":     {may: onlookers, hides: true},
	"GET /offers/{name}":      {may: starters},
	"GET /stats":              {may: developers},

	"GET /knowledge":                      {may: developers},
	"GET /knowledge/{name}":               {may: developers},
	"PUT /knowledge/{name}":               {may: developers},
	"DELETE /knowledge/{name}":            {may: developers},
	"POST /knowledge/{name}/sync":         {may: developers},
	"POST /knowledge/{name}/search":       {may: developers},
	"GET /knowledge/{name}/documents":     {may: developers},
	"POST /knowledge/{name}/documents":    {may: developers},
	"DELETE /knowledge/{name}/documents":  {may: developers},
	"GET /knowledge/{name}/passages":      {may: developers},
	"GET /buckets":                        {may: developers},
	"GET /buckets/{name}":                 {may: developers},
	"PUT /buckets/{name}":                 {may: developers},
	"DELETE /buckets/{name}":              {may: developers},
	"POST /buckets/{name}/sync":           {may: developers},
	"GET /buckets/{name}/entries":         {may: developers},
	"POST /buckets/{name}/entries":        {may: developers},
	"POST /buckets/{name}/import":         {may: developers},
	"GET /buckets/{name}/export":          {may: developers},
	"DELETE /buckets/{name}/entries/{id}": {may: developers},
	"GET /skills":                         {may: developers},
	"POST /skills":                        {may: developers},
	"GET /skills/{name}":                  {may: developers},
	"GET /skills/{name}/file":             {may: developers},
	"POST /skills/{name}/sync":            {may: developers},
	"DELETE /skills/{name}":               {may: developers},
	"GET /agents":                         {may: developers},
	"GET /agents/{name}":                  {may: developers},
	"PUT /agents/{name}":                  {may: developers},
	"DELETE /agents/{name}":               {may: developers},

	"GET /requests":               {may: anyRole},
	"GET /requests/groups":        {may: anyRole},
	"POST /requests/answers":      {may: anyRole, body: `{"answers": [{"id": "x-1", "decision": "deny"}]}`},
	"GET /users/{name}/deputy":    {may: admins},
	"POST /users/{name}/deputy":   {may: admins},
	"DELETE /users/{name}/deputy": {may: admins},

	"GET /requests/{id}":         {may: onlookers, hides: true},
	"GET /requests/{id}/fields":  {may: onlookers, hides: true},
	"POST /requests/{id}/answer": {may: list("approver"), body: `{"decision": "deny"}`},

	"GET /allowances":             {may: anyRole},
	"POST /allowances":            {may: onlookers},
	"GET /allowances/permits":     {may: onlookers},
	"GET /allowances/suggestions": {may: onlookers},
	"POST /allowances/try":        {may: onlookers},
	"GET /allowances/{id}":        {may: anyRole},
	"DELETE /allowances/{id}":     {may: anyRole},

	"GET /runs/{id}/effects":        {may: developers},
	"GET /runs/{id}/test":           {may: developers},
	"POST /workflows/{name}/replay": {may: developers},
	"POST /backup":                  {may: admins},
	"GET /demo":                     {may: developers},
	"GET /recovery":                 {may: developers},
	"POST /recovery/begin":          {may: admins},
	"POST /recovery/end":            {may: admins},
	"GET /triggers":                 {may: developers},
	"GET /channels":                 {may: developers},
	"POST /channels/{name}/test":    {may: admins},

	"POST /evaluations":             {may: developers},
	"GET /workflows/{name}/cases":   {may: developers},
	"GET /evaluations":              {may: developers},
	"GET /evaluations/{id}":         {may: developers},
	"GET /evaluations/{id}/cases":   {may: developers},
	"POST /evaluations/{id}/cancel": {may: developers},
	"POST /evaluations/{id}/resume": {may: developers},
	"DELETE /evaluations/{id}":      {may: developers},

	"GET /gateways":               {may: developers},
	"GET /gateways/{name}":        {may: developers},
	"PUT /gateways/{name}":        {may: admins},
	"DELETE /gateways/{name}":     {may: admins},
	"POST /gateways/{name}/check": {may: developers},
	"GET /gateways/{name}/tools":  {may: anyRole},
	"POST /gateways/{name}/calls": {may: anyRole},

	"POST /workflows/{name}/sample":        {may: developers},
	"POST /workflows/{name}/sample/nodes":  {may: developers},
	"POST /workflows/{name}/sample/values": {may: developers},
	"POST /workflows/{name}/try":           {may: developers},
	"DELETE /workflows/{name}/sample":      {may: developers},

	"GET /connections/forms":     {may: developers},
	"POST /connections/form":     {may: admins},
	"GET /models":                {may: developers},
	"POST /models/{name}/test":   {may: admins},
	"GET /models/{name}":         {may: developers},
	"PUT /models/{name}":         {may: admins},
	"DELETE /models/{name}":      {may: admins},
	"GET /services":              {may: developers},
	"POST /services/{name}/test": {may: admins},
	"GET /services/{name}":       {may: developers},
	"PUT /services/{name}":       {may: admins},
	"DELETE /services/{name}":    {may: admins},
	"GET /channels/{name}":       {may: developers},
	"PUT /channels/{name}":       {may: admins},
	"DELETE /channels/{name}":    {may: admins},

	"GET /accounts":                       {may: developers},
	"GET /accounts/callback":              {may: admins},
	"POST /accounts/callback":             {may: admins},
	"POST /accounts/{service}/test":       {may: admins},
	"POST /accounts/{service}/connect":    {may: admins},
	"POST /accounts/{service}/disconnect": {may: admins},
	"POST /accounts/{service}/release":    {may: admins},
}

func TestEveryRouteAsEveryRole(t *testing.T) {
	for pattern := range rules {
		if description().operations[pattern] == nil {
			t.Errorf("%s has a rule, but is no route", pattern)
		}
	}
	for pattern := range description().operations {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			rule, ruled := rules[pattern]
			if !ruled {
				t.Fatalf("add %q to rules", pattern)
			}
			s := newSite(t, "server: {sign_ins_per_minute: 100}")
			s.admin.publish("refund", refund("refund", "true"))
			run := s.user("sam", auth.Requester).start("refund", `{"amount": 5}`)
			line := strings.NewReplacer("/workflows/{name}", "/workflows/refund", "/runs/{id}", "/runs/"+run.ID, "/requests/{id}", "/requests/"+run.Requests[0].ID).Replace(pattern)
			line = regexp.MustCompile(`\{\w+\}`).ReplaceAllString(line, "x")
			if pattern == "POST /session" {
				s.admin.ok("PUT /users/pat", `{"password": "a long password"}`)
			}
			for _, who := range list("nobody", "roleless", "requester", "approver", "developer", "admin") {
				rule.try(t, s.signedInAs(who), who, line)
			}
		})
	}
}

func (s *site) signedInAs(who string) *person {
	browser := s.nobody()
	switch who {
	case "nobody":
		return browser
	case "roleless":
		s.admin.ok("PUT /users/"+who, "")
	default:
		s.admin.ok("PUT /users/"+who, `{"roles": ["`+who+`"]}`)
	}
	browser.ok("POST /session", `{"link": "`+s.admin.ok("POST /users/"+who+"/link", "").at("token").(string)+`"}`)
	return browser
}

func (r rule) try(t *testing.T, p *person, who, line string) {
	var status int
	if strings.HasSuffix(line, "/events") { // it would not end
		response := p.open(line, r.body)
		status = response.StatusCode
		must(t, response.Body.Close())
	} else {
		status = p.send(line, r.body).status
	}
	may := who == "admin" || slices.Contains(r.may, who)
	refused := status == http.StatusForbidden || r.hides && status == http.StatusNotFound
	switch {
	case status == http.StatusBadRequest, status >= http.StatusInternalServerError:
		t.Errorf("%s gets %d, which shows nothing of the check", who, status)
	case may && (refused || status == http.StatusUnauthorized):
		t.Errorf("%s is refused with %d", who, status)
	case !may && who == "nobody" && status != http.StatusUnauthorized, !may && who != "nobody" && !refused:
		t.Errorf("%s gets %d, and should be refused", who, status)
	}
}
