package apps_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pawl/internal/tool"
	"pawl/internal/value"
)

// slackWorkspace has the channels #general (C1) and #orders (C2), and gives two entries to a page.
type slackWorkspace struct {
	messages  []object // of #orders, newest first
	reactions map[string]bool
	uploaded  string
}

func (w *slackWorkspace) serve(r *request) response {
	refuse := func(code string) response { return ok(object{"ok": false, "error": code}) }
	get := func(name string) string {
		if v, given := r.JSON[name]; given {
			return value.Format(v)
		}
		return cmp.Or(r.Query.Get(name), r.Form.Get(name))
	}
	page := func(key string, all []object) response {
		from, _ := strconv.Atoi(get("cursor"))
		to, next := min(from+2, len(all)), ""
		if to < len(all) {
			next = strconv.Itoa(to)
		}
		return ok(object{"ok": true, key: all[from:to], "response_metadata": object{"next_cursor": next}})
	}
	if r.Route == "POST /upload/F2" && r.Elsewhere {
		w.uploaded = string(r.Raw)
		return ok(fmt.Sprint("OK - ", len(r.Raw)), "Content-Type", "text/plain")
	}
	if r.Header.Get("Authorization") != "Bearer xoxb-stand-in" {
		return refuse("invalid_auth")
	}
	method := strings.TrimPrefix(r.URL.Path, "/api/")
	if channel := cmp.Or(get("channel"), get("channel_id"), "C2"); channel != "C2" && (method != "chat.postMessage" || channel != "#orders") {
		return refuse(map[bool]string{true: "not_in_channel", false: "channel_not_found"}[channel == "C1"])
	}
	switch method {
	case "auth.test":
		return ok(`{"ok": true, "team": "Shop", "user": "pawl", "user_id": "U9"}`)
	case "chat.getPermalink":
		return ok(object{"ok": true, "channel": "C2", "permalink": "https://shop.slack.com/archives/C2/p" + strings.ReplaceAll(get("message_ts"), ".", "")})
	case "conversations.list":
		return page("channels", []object{
			{"id": "C1", "name": "general", "created": 1700000000, "topic": object{"value": "All of us"}},
			{"id": "C3", "name": "random", "created": 1700000001},
			{"id": "C2", "name": "orders", "created": 1700000002, "is_member": true},
		})
	case "conversations.history":
		all := slices.Clone(w.messages)
		if get("oldest") != "" && get("latest") == "" { // Slack then pages forwards
			slices.Reverse(all)
		}
		return page("messages", all)
	case "conversations.replies":
		first := object{"ts": "1.000100", "thread_ts": "1.000100", "text": "first"}
		if get("cursor") == "" {
			return ok(object{"ok": true, "messages": []any{first}, "response_metadata": object{"next_cursor": "more"}})
		}
		return ok(object{"ok": true, "messages": []any{first, object{"ts": "2.000100", "thread_ts": "1.000100", "text": "second"}}})
	case "chat.postMessage", "chat.update":
		return ok(object{"ok": true, "channel": "C2", "ts": cmp.Or(get("ts"), "1798113700.000100")})
	case "chat.postEphemeral":
		return ok(object{"ok": true, "message_ts": "1798113700.000200"})
	case "chat.delete", "reactions.add":
		key := method + get("ts") + get("timestamp") + get("name")
		if w.reactions[key] {
			return refuse(map[string]string{"chat.delete": "message_not_found", "reactions.add": "already_reacted"}[method])
		}
		w.reactions[key] = true
		return ok(`{"ok": true}`)
	case "users.lookupByEmail", "users.info":
		if get("email") != "ada+shop@example.com" && get("user") != "U1" {
			return refuse("users_not_found")
		}
		return ok(`{"ok": true, "user": {"id": "U1", "name": "ada", "tz": "Europe/London", "profile": {"real_name": "Ada", "email": "ada+shop@example.com"}}}`)
	case "files.getUploadURLExternal":
		return ok(object{"ok": true, "upload_url": r.Away + "/upload/F2", "file_id": "F2"})
	case "files.completeUploadExternal":
		return ok(`{"ok": true, "files": [{"id": "F2"}]}`)
	case "files.info":
		return ok(object{"ok": true, "file": object{"name": "a.csv", "mimetype": "text/csv", "url_private_download": r.Own + "/files-pri/T1-F1/download/a.csv"}})
	case "/files-pri/T1-F1/download/a.csv":
		return ok("n\n1\n", "Content-Type", "application/force-download", "Content-Disposition", "attachment")
	}
	return refuse("unknown_method")
}

func startSlack(t *testing.T, settings string) (*standIn, *slackWorkspace) {
	w := &slackWorkspace{reactions: map[string]bool{}, messages: []object{
		{"ts": "1798113603.000100", "user": "U1", "text": "a &lt; b", "files": []any{object{"id": "F1", "name": "a.csv", "mimetype": "text/csv", "size": 4}}},
		{"ts": "1798113602.000100", "bot_id": "B1", "text": "beep"},
		{"ts": "1798113601.000100", "user": "U2", "subtype": "channel_join", "text": "joined"},
	}}
	return start(t, vendor{app: "slack", settings: settings, described: []string{"slack"}, serve: w.serve, despite: map[string]string{
		`(header|query|body)\.token is missing`: "the token goes in Authorization",
		`body\.ts is .* not of the type number`: "the docs give a ts as text, as every reply does",
		`^POST /api/auth\.test is not`:          "every method takes POST",
		`^POST /api/files\.\w+External is not`:  "these methods are newer than the description",
		`body\.blocks is a list`:                "that is its type in a body of JSON",
		`^GET /files-pri/`:                      "a file's own address",
	}}), w
}

func TestSlackMessages(t *testing.T) {
	s, _ := startSlack(t, "token: xoxb-stand-in")
	s.tested("signed in to Shop as pawl")
	s.gives("send", `{"channel": "#orders", "text": "hi"}`, `{"channel": "C2", "ts": "1798113700.000100"}`)
	s.gives("update_message", `{"channel": "#Orders ", "ts": "1.2", "text": "<!here>"}`, `{"channel": "C2", "ts": "1.2"}`)
	same(t, s.last().JSON, `{"channel": "C2", "ts": "1.2", "text": "&lt;!here&gt;", "parse": "none"}`)
	for _, deleted := range []string{"true", "false"} {
		s.gives("delete_message", `{"channel": "C2", "ts": "1.2"}`, `{"deleted": `+deleted+`}`)
		s.gives("add_reaction", `{"channel": "C2", "ts": "1.2", "emoji": ":eyes:"}`, `{"channel": "C2", "ts": "1.2"}`)
		same(t, s.last().JSON["name"], `"eyes"`)
	}
}

func TestSlackAnswers(t *testing.T) {
	s, _ := startSlack(t, "token: xoxb-stand-in, channel: C1")
	s.call("say", `{"to": "C2", "thread": "1.2", "text": "<@U1>"}`)
	same(t, dig(t, s.last().JSON, "[it.channel, it.thread_ts, it.text, it.unfurl_links]"), `["C2", "1.2", "&lt;@U1&gt;", false]`)
	s.call("whisper", `{"to": "C2", "user": "U1", "text": "<!here>"}`)
	same(t, s.last().JSON, `{"channel": "C2", "user": "U1", "text": "&lt;!here&gt;"}`)
	s, _ = startSlack(t, "token: xoxb-stand-in")
	s.gives("notice", `{"channel": "C2", "title": "T", "text": "a", "buttons": [{"label": "Yes", "value": "y"}]}`, `{"chat": "C2", "message": "1798113700.000100"}`)
	same(t, dig(t, s.last().JSON, "it.blocks[1].elements"), `[{"type": "button", "action_id": "y", "value": "y", "text": {"type": "plain_text", "text": "Yes"}}]`)
}

func TestSlackTakesCopiedLinks(t *testing.T) {
	s, _ := startSlack(t, "token: xoxb-stand-in")
	const channel = "https://shop.slack.com/archives/C2"
	const answer = channel + "/p1798113603000100?thread_ts=1798113601.000200&cid=C2"
	for link, want := range map[string]string{answer: `"1798113601.000200"`, channel + "/p1798113603000100": `"1798113603.000100"`, " 1.2": `"1.2"`, "": `null`} {
		s.call("send", object{"channel": channel, "text": "hi", "thread": link})
		same(t, s.last().JSON["thread_ts"], want)
	}
	s.call("delete_message", object{"channel": "https://app.slack.com/client/T1/C2", "ts": answer})
	same(t, s.last().JSON, `{"channel": "C2", "ts": "1798113603.000100"}`)
}

func TestSlackReads(t *testing.T) {
	s, _ := startSlack(t, "token: xoxb-stand-in")
	s.gives("read_messages", `{"channel": "C2", "limit": 1, "after": "2026-12-24T12:00:00Z"}`, `{"more": true, "messages": [{
		"channel": "C2", "ts": "1798113603.000100", "time": "2026-12-24T12:00:03Z", "user": "U1", "bot": false, "text": "a < b",
		"files": [{"id": "F1", "name": "a.csv", "media_type": "text/csv", "size": 4}]}]}`)
	same(t, s.last().Query.Get("oldest"), `"1798113600"`)
	same(t, dig(t, s.call("read_messages", `{"channel": "C2"}`), "[len(it.messages), it.more]"), `[3, false]`)
	same(t, dig(t, s.call("read_thread", `{"channel": "C2", "thread": "1.000100"}`), "map(it.messages, .text)"), `["first", "second"]`)
	same(t, s.choices("send", "channel", `{}`), `["C1 #general", "C3 #random", "C2 #orders"]`)
	for _, user := range []string{"U1", "ada+shop@example.com"} {
		s.gives("find_user", object{"user": user}, `{"id": "U1", "name": "ada", "real_name": "Ada", "email": "ada+shop@example.com", "time_zone": "Europe/London", "bot": false}`)
	}
}

func TestSlackFiles(t *testing.T) {
	s, w := startSlack(t, "token: xoxb-stand-in, channel: C2")
	s.give("report.txt", "text/plain", "all is well")
	const upload = `{"file": "report.txt", "comment": "<@U1>"}`
	s.gives("upload_file", upload, `{"id": "F2", "channel": "C2"}`)
	same(t, []any{w.uploaded, s.sent()[0].Form, s.last().Form}, `["all is well", {"filename": ["report.txt"], "length": ["11"]},
		{"channel_id": ["C2"], "files": ["[{\"id\":\"F2\",\"title\":\"report.txt\"}]"], "initial_comment": ["&lt;@U1&gt;"]}]`)
	// Only the last request shares the file.
	s.once("/upload/", reply(500, nil)).fails("upload_file", upload, tool.Unsent, "500")
	s.once("complete", reply(500, nil)).fails("upload_file", upload, tool.Unknown, "500")

	s.call("download_file", `{"id": "F1"}`)
	same(t, s.kept(), `["a.csv text/csv n\n1\n"]`)
	s.once("/files-pri/", ok("<html>", "Content-Type", "text/html")).fails("download_file", `{"id": "F1"}`, tool.Rejected, "files:read")
}

func TestSlackRefusals(t *testing.T) {
	s, _ := startSlack(t, "token: xoxb-stand-in")
	s.fails("read_messages", `{"channel": "#general"}`, tool.Rejected, "not_in_channel: invite the app to the channel")
	s.fails("read_messages", `{"channel": "#secret"}`, tool.Rejected, "there is no public channel #secret")
	s.once("users.", ok(`{"ok": false, "error": "missing_scope", "needed": "users:read.email"}`))
	s.fails("find_user", `{"user": "a@example.com"}`, tool.Rejected, "give the app the scope users:read.email")
	wrong, _ := startSlack(t, "token: xoxb-wrong")
	wrong.tested("error: Slack answered invalid_auth: check the token of the connection slack")
}

func TestSlackTriggers(t *testing.T) {
	s, w := startSlack(t, "token: xoxb-stand-in")
	found := s.poll("new_message", `{"channel": "#orders"}`, nil)
	same(t, []any{found.Keys, dig(t, found.Items, "map(it, .text)"), s.last().Query["oldest"]}, `[["1798113603.000100", "1798113602.000100"], ["a < b"], ["1798113600"]]`)
	same(t, len(s.poll("new_message", `{"channel": "C2", "bots": true}`, nil).Items), `2`)
	w.messages[0]["user"] = "U9" // the bot's own upload
	same(t, len(s.poll("new_message", `{"channel": "C2"}`, nil).Items), `0`)
	w.messages[2]["subtype"], w.messages[2]["reactions"] = "", []any{object{"name": "wave::skin-tone-2", "count": 1}, object{"name": "eyes", "count": 2}}
	found = s.poll("new_reaction", `{"channel": "C2", "emoji": ":wave:", "days": 1}`, nil)
	same(t, []any{found.Keys, dig(t, found.Items, "it[0].reactions"), s.last().Query["oldest"]}, `[["1798113601.000100"], ["wave", "eyes"], ["1798027200"]]`)
	s.gives("message_link", `{"channel": "#orders", "ts": "1798113601.000100"}`, `{"link": "https://shop.slack.com/archives/C2/p1798113601000100"}`)
	same(t, s.poll("new_channel", `{}`, nil).Keys, `["C1", "C3", "C2"]`)
}
