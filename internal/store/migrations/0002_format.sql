-- Every statement runs on both SQLite and Postgres. Times are Unix milliseconds.

-- +goose Up

-- Everyone who has ever been a user. Those of one name are numbered from 1.
CREATE TABLE people (
    name    TEXT NOT NULL,
    number  BIGINT NOT NULL,
    since   TEXT NOT NULL, -- the id from which on the name means them; empty for the first
    subject TEXT NOT NULL, -- at the OIDC provider
    PRIMARY KEY (name, number)
);
CREATE INDEX people_namesakes ON people (name, number) WHERE number > 1;
INSERT INTO people (name, number, since, subject) SELECT subject, ROW_NUMBER() OVER (PARTITION BY subject ORDER BY id), id, '' FROM audit WHERE action = 'user.add';
UPDATE people SET since = '' WHERE number = 1;
ALTER TABLE users ADD COLUMN number BIGINT NOT NULL DEFAULT 1;
ALTER TABLE users ADD COLUMN since TEXT NOT NULL DEFAULT '';
UPDATE users SET number = people.number, since = people.since FROM people WHERE people.name = users.name AND people.number = (SELECT MAX(number) FROM people AS same WHERE same.name = users.name);
INSERT INTO people (name, number, since, subject) SELECT name, number, since, subject FROM users WHERE TRUE ON CONFLICT (name, number) DO UPDATE SET subject = excluded.subject;

-- One row says where the database was last opened, so that a copy of it can tell that it is one.
CREATE TABLE home (identity TEXT NOT NULL);
-- One row, once the database has been restored. Events until served_at, or all while that is NULL, may have had a run.
CREATE TABLE recovery (restored_at BIGINT NOT NULL, served_at BIGINT, open BOOLEAN NOT NULL);
-- The last event of a run that may have gone on in a database that is lost, or 0.
ALTER TABLE runs ADD COLUMN restored BIGINT NOT NULL DEFAULT 0;
-- What each request with an Idempotency-Key has made.
CREATE TABLE receipts (
    id         TEXT PRIMARY KEY, -- the hash of the key, its caller and its address
    request    TEXT NOT NULL,    -- the hash of what was asked; empty if that is not known
    made       TEXT NOT NULL,
    expires_at BIGINT            -- NULL: made is a run, and the receipt goes with it
);
CREATE INDEX receipts_by_expiry ON receipts (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX receipts_by_run ON receipts (made) WHERE expires_at IS NULL;
INSERT INTO receipts (id, request, made) SELECT start_key, '', id FROM runs WHERE start_key IS NOT NULL AND starter <> '';

-- The index of runs. All of it can be made again from runs and requests. A block is the runs from
-- the end of the block before it.
CREATE TABLE run_blocks (number BIGINT PRIMARY KEY, until_id TEXT NOT NULL UNIQUE);
CREATE TABLE run_tallies (
    block     BIGINT NOT NULL,
    workflow  TEXT NOT NULL,
    runs      BIGINT NOT NULL,
    succeeded BIGINT NOT NULL,
    failed    BIGINT NOT NULL,
    cost      DOUBLE PRECISION NOT NULL,
    decided   BIGINT NOT NULL,
    waited    BIGINT NOT NULL,
    unpriced  BIGINT NOT NULL,
    PRIMARY KEY (block, workflow)
);
-- Whether a run's cost lacks a call of a model without a price. Postgres matches bytes, and SQLite their text.
ALTER TABLE runs ADD COLUMN unpriced BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE runs SET unpriced = TRUE WHERE summary LIKE '%"unpriced_calls":%' OR CAST(summary AS TEXT) LIKE '%"unpriced_calls":%';
CREATE INDEX runs_unpriced ON runs (workflow, id, test) WHERE unpriced;
CREATE TABLE run_filters (page BIGINT NOT NULL, segment BIGINT NOT NULL, bits BYTEA NOT NULL, PRIMARY KEY (page, segment));
-- The runs that have changed since their block may have been indexed.
CREATE TABLE changed_runs (run TEXT PRIMARY KEY, changes BIGINT NOT NULL);

-- What a run that could go on is waiting for, and the size of its journal.
ALTER TABLE runs ADD COLUMN queued TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN queued_because TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN bytes BIGINT NOT NULL DEFAULT 0;
UPDATE runs SET bytes = (SELECT COALESCE(SUM(LENGTH(data)), 0) FROM events WHERE run = runs.id) WHERE status <> 'succeeded';
-- The unfinished runs that have a concurrency key.
CREATE TABLE key_queues (run TEXT PRIMARY KEY, queue TEXT NOT NULL, admitted BOOLEAN NOT NULL, run_limit BIGINT NOT NULL);
CREATE INDEX key_queues_in_order ON key_queues (queue, admitted, run);

-- The bytes of the files whose own data is empty. They are stored before the row in files.
CREATE TABLE file_chunks (file TEXT NOT NULL, number BIGINT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (file, number));
-- The failures that a workflow with a failure trigger has yet to deal with. seq is the run's event.
CREATE TABLE failures (watcher TEXT NOT NULL, run TEXT NOT NULL, seq BIGINT NOT NULL, PRIMARY KEY (watcher, run, seq));
-- What holds back the calls of an account, or those to one host: a Retry-After, or failing writes.
CREATE TABLE service_holds (
    service TEXT NOT NULL, account TEXT NOT NULL, host TEXT NOT NULL, until_at BIGINT, failures BIGINT NOT NULL, problem TEXT NOT NULL,
    opened_at BIGINT, probes BIGINT NOT NULL, probe_at BIGINT, expires_at BIGINT NOT NULL, PRIMARY KEY (service, account, host));
-- Each process's part of a service's concurrency, and the microsecond up to which its rate is spoken for.
CREATE TABLE service_leases (pool TEXT NOT NULL, owner TEXT NOT NULL, places BIGINT NOT NULL, wanted BIGINT NOT NULL, PRIMARY KEY (pool, owner));
CREATE TABLE service_turns (pool TEXT PRIMARY KEY, free_at BIGINT NOT NULL);
-- What a read of a large run shows, as of one of its events. Any row can be made again from the journal.
CREATE TABLE run_views (run TEXT PRIMARY KEY, seq BIGINT NOT NULL, data BYTEA NOT NULL);
-- A bucket's entry whose text is the JSON of its value.
ALTER TABLE documents ADD COLUMN is_json BOOLEAN NOT NULL DEFAULT FALSE;
-- The columns of the table that was last imported into a bucket, as a JSON list.
ALTER TABLE collections ADD COLUMN header TEXT NOT NULL DEFAULT '[]';
-- What a change to a bucket did, for its repeats.
ALTER TABLE receipts ADD COLUMN declined BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE receipts ADD COLUMN removed BIGINT NOT NULL DEFAULT 0;

-- What counts towards a daily ceiling. Days are numbered from 1970 in UTC, and a cost is in billionths of a dollar.
CREATE TABLE spending (subject TEXT NOT NULL, day BIGINT NOT NULL, count BIGINT NOT NULL, tokens BIGINT NOT NULL, cost BIGINT NOT NULL, PRIMARY KEY (subject, day));

-- The models, services and channels that admins have set up. Their settings are JSON, and refer to secrets.
CREATE TABLE connections (
    section TEXT NOT NULL, name TEXT NOT NULL, position BIGINT NOT NULL, revision BIGINT NOT NULL, saved_by TEXT NOT NULL, saved_at BIGINT NOT NULL,
    settings BYTEA NOT NULL, PRIMARY KEY (section, name));
-- Digests of the keys that a polling trigger has seen. The lowest numbers are forgotten first, but never 0.
CREATE TABLE seen_keys (workflow TEXT NOT NULL, digest TEXT NOT NULL, number BIGINT NOT NULL, PRIMARY KEY (workflow, digest));

-- Chats. An owner is a user, or a name with a colon such as a visitor's.
CREATE TABLE conversations (
    id TEXT PRIMARY KEY, workflow TEXT NOT NULL, owner TEXT NOT NULL, test BOOLEAN NOT NULL, title TEXT NOT NULL, updated_at BIGINT NOT NULL,
    revision BIGINT NOT NULL, last_run TEXT NOT NULL, relayed BIGINT NOT NULL DEFAULT 0); -- the revision that its messenger has been told
CREATE INDEX conversations_by_owner ON conversations (owner, workflow, test, last_run);
-- Each message's run as its sender sees it, and as the agents of later messages read it.
CREATE TABLE exchanges (run TEXT PRIMARY KEY, conversation TEXT NOT NULL, revision BIGINT NOT NULL, data BYTEA NOT NULL, memory BYTEA NOT NULL,
    sent TEXT NOT NULL DEFAULT ''); -- the keys of its messages in a messenger
CREATE INDEX exchanges_in_order ON exchanges (conversation, run);
CREATE INDEX exchanges_by_revision ON exchanges (conversation, revision);
-- Events, kept for the runs that have yet to wait. A topic is the hash of a name and a key.
CREATE TABLE signals (topic TEXT NOT NULL, id TEXT NOT NULL, sent_at BIGINT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (topic, id));
CREATE INDEX signals_by_time ON signals (sent_at);
-- The open waits that have not been sent an event. Within a run, the one that was opened first gets the next.
CREATE TABLE waits (run TEXT NOT NULL, pass BIGINT NOT NULL, opened BIGINT NOT NULL, topic TEXT NOT NULL, PRIMARY KEY (run, pass));
CREATE INDEX waits_by_topic ON waits (topic, run, opened);
-- The events, callbacks and replies that each run has been sent.
CREATE TABLE deliveries (run TEXT NOT NULL, signal TEXT NOT NULL, PRIMARY KEY (run, signal));
CREATE INDEX deliveries_by_signal ON deliveries (signal);
-- The heads of the mails that runs have sent, and the threads whose replies go to a run.
CREATE TABLE sent_mails (
    id TEXT PRIMARY KEY, run TEXT NOT NULL, account TEXT NOT NULL, thread TEXT NOT NULL, recipients BYTEA NOT NULL, head BYTEA NOT NULL, sent_at BIGINT NOT NULL);
CREATE INDEX sent_mails_by_run ON sent_mails (run);
CREATE INDEX sent_mails_by_thread ON sent_mails (thread);
CREATE TABLE reply_waits (run TEXT NOT NULL, thread TEXT NOT NULL, account TEXT NOT NULL, sent_at BIGINT NOT NULL, joined_at BIGINT, PRIMARY KEY (run, thread));
CREATE INDEX reply_waits_by_thread ON reply_waits (thread);
CREATE INDEX reply_waits_by_age ON reply_waits (account, sent_at);
CREATE INDEX reply_waits_joined ON reply_waits (account, joined_at) WHERE joined_at IS NOT NULL;

-- Digests of the recipients and accounts that a workflow has sent a write to, with the first run that did.
CREATE TABLE recipients (workflow TEXT NOT NULL, digest TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (workflow, digest, run));
-- The messages in Slack and Telegram that show an open request, and are to be updated.
CREATE TABLE posts (request TEXT NOT NULL, channel TEXT NOT NULL, chat TEXT NOT NULL, message TEXT NOT NULL, edits BIGINT NOT NULL, PRIMARY KEY (request, channel, chat, message));
-- The messages that a listener has taken from Telegram, for the trigger that would have read them there.
CREATE TABLE kept_updates (bot TEXT NOT NULL, number BIGINT NOT NULL, kept_at BIGINT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (bot, number));

-- Approvals given ahead of time. An id is that of the run in which it is signed, and `used` is the sum of its uses.
CREATE TABLE allowances (
    id TEXT PRIMARY KEY, workflow TEXT NOT NULL, workflow_id TEXT NOT NULL, proposer TEXT NOT NULL, status TEXT NOT NULL, reason TEXT NOT NULL,
    expires_at BIGINT NOT NULL, uses BIGINT NOT NULL, used BYTEA NOT NULL, data BYTEA NOT NULL);
CREATE INDEX allowances_by_workflow ON allowances (workflow, expires_at);
CREATE INDEX requests_decided ON requests (workflow, id) WHERE kind = 'approval' AND NOT test AND answers > 0; -- the history behind a suggestion
-- The calls that count towards an allowance's caps, each with the event that is its latest intent.
CREATE TABLE allowance_uses (
    allowance TEXT NOT NULL, call_id TEXT NOT NULL, intent BIGINT NOT NULL, at BIGINT NOT NULL, counted BYTEA NOT NULL, PRIMARY KEY (allowance, call_id));
CREATE INDEX allowance_uses_in_order ON allowance_uses (allowance, at);
-- What the inbox is searched and grouped by, for each open request. A row of format 1 has no likeness until it is first needed.
CREATE TABLE inbox (
    id TEXT PRIMARY KEY, likeness TEXT NOT NULL, cohort TEXT NOT NULL, workflow TEXT NOT NULL, kind TEXT NOT NULL, tool TEXT NOT NULL,
    expires_at BIGINT, terms TEXT NOT NULL);
-- Requests are listed by their run, and then by their number: see inOrder.
CREATE INDEX inbox_in_order ON inbox ((SUBSTR(id, 1, 16) || CAST(LENGTH(id) AS TEXT) || SUBSTR(id, 18)));
CREATE INDEX inbox_by_likeness ON inbox (likeness, (SUBSTR(id, 1, 16) || CAST(LENGTH(id) AS TEXT) || SUBSTR(id, 18)));
CREATE INDEX audience_in_order ON audience (who, (SUBSTR(request, 1, 16) || CAST(LENGTH(request) AS TEXT) || SUBSTR(request, 18))) WHERE open;
CREATE INDEX inbox_by_cohort ON inbox (cohort, id, expires_at);
INSERT INTO inbox SELECT id, '', '', '', kind, '', expires_at, '' FROM requests WHERE open;
ALTER TABLE requests ADD COLUMN first_cohort TEXT NOT NULL DEFAULT '';

-- The test runs that hold a draft's samples: the try of a step, or the value of a field.
CREATE TABLE samples (run TEXT NOT NULL, is_field BOOLEAN NOT NULL, name TEXT NOT NULL, workflow TEXT NOT NULL, PRIMARY KEY (run, is_field, name));
CREATE INDEX samples_by_workflow ON samples (workflow);
-- The renames of a draft's steps and fields, by which earlier runs are still read as samples.
CREATE TABLE renames (
    workflow TEXT NOT NULL, number BIGINT NOT NULL, at BIGINT NOT NULL, is_field BOOLEAN NOT NULL, was TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (workflow, number));

-- Who answers for a user while they are away.
ALTER TABLE users ADD COLUMN deputy TEXT NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN away_from BIGINT;
ALTER TABLE users ADD COLUMN away_until BIGINT;
CREATE INDEX users_by_deputy ON users (deputy, away_until);

-- The gateways that admins have set up. Their settings are JSON.
CREATE TABLE gateways (name TEXT PRIMARY KEY, settings BYTEA NOT NULL, saved_by TEXT NOT NULL, saved_at BIGINT NOT NULL);
-- The runs that are outside agents' calls. Equal calls of one caller have one digest, and are numbered.
CREATE TABLE gateway_calls (run TEXT PRIMARY KEY, caller TEXT NOT NULL, digest TEXT NOT NULL, number BIGINT NOT NULL, told_at BIGINT, UNIQUE (digest, number));
CREATE INDEX gateway_calls_by_caller ON gateway_calls (caller, run);

-- Evaluations. Each keeps its programs through file_uses, under its own id. A round begins with each resumption.
CREATE TABLE evaluations (
    id TEXT PRIMARY KEY, workflow TEXT NOT NULL, status TEXT NOT NULL, round BIGINT NOT NULL, owner TEXT NOT NULL, updated_at BIGINT NOT NULL,
    plan BYTEA NOT NULL, results BYTEA); -- results is NULL unless it has finished
CREATE INDEX evaluations_by_workflow ON evaluations (workflow, id);
CREATE INDEX evaluations_running ON evaluations (id) WHERE status = 'running';
CREATE TABLE evaluation_cases (evaluation TEXT NOT NULL, number BIGINT NOT NULL, name TEXT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (evaluation, number));
CREATE TABLE evaluation_scores (
    evaluation TEXT NOT NULL, number BIGINT NOT NULL, candidate BIGINT NOT NULL, outcome TEXT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (evaluation, number, candidate));
ALTER TABLE runs ADD COLUMN evaluation TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_by_evaluation ON runs (evaluation) WHERE evaluation <> '';
