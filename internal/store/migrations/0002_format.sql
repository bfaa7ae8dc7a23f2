-- Every statement runs on both SQLite and Postgres. Times are Unix milliseconds.

-- +goose Up
