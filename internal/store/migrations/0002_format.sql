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
INSERT INTO people (name, number, since, subject) SELECT subject, ROW_NUMBER() OVER (PARTITION BY subject ORDER BY id), id, '' FROM audit WHERE action = 'user.add';
UPDATE people SET since = '' WHERE number = 1;
ALTER TABLE users ADD COLUMN number BIGINT NOT NULL DEFAULT 1;
ALTER TABLE users ADD COLUMN since TEXT NOT NULL DEFAULT '';
UPDATE users SET number = people.number, since = people.since FROM people WHERE people.name = users.name AND people.number = (SELECT MAX(number) FROM people AS same WHERE same.name = users.name);
INSERT INTO people (name, number, since, subject) SELECT name, number, since, subject FROM users WHERE TRUE ON CONFLICT (name, number) DO UPDATE SET subject = excluded.subject;
