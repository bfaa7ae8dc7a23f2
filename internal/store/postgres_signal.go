package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"pawl/internal/delay"
)

const (
	// signalPause bounds how often a process tells of its commits, and how often it acts on others'.
	signalPause = 20 * time.Millisecond
	// MaxMessage is the most bytes that Tell takes at a time. Postgres allows under 8000 in all.
	MaxMessage = 7900
)

// Tell sends messages, in order, to the other processes that are connected just now.
func (d *Postgres) Tell(ctx context.Context, messages ...string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	payloads := make([]string, len(messages))
	for i, message := range messages {
		payloads[i] = fmt.Sprint(d.owner, " ", d.told.Add(1), " ", message) // Postgres would fold equal ones
	}
	_, err := d.db.ExecContext(ctx, `SELECT pg_notify('pawl', payload) FROM unnest(CAST($1 AS TEXT[])) AS payload`, payloads)
	return explain(err)
}

// Hear sets the function that gets the other processes' messages. It may not block.
func (d *Postgres) Hear(listener func(message []byte)) { d.listener.Store(&listener) }

func (d *Postgres) listen(ctx context.Context) {
	for again := true; again; again = delay.Sleep(ctx, retry) {
		if conn, err := pgx.ConnectConfig(ctx, d.config); err == nil {
			d.receive(ctx, conn)
		}
	}
}

func (d *Postgres) receive(ctx context.Context, conn *pgx.Conn) {
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `LISTEN pawl`); err != nil {
		return
	}
	d.heard.Add(1) // whatever it has missed
	for {
		n, err := conn.WaitForNotification(ctx)
		if err != nil {
			return
		}
		from, rest, _ := strings.Cut(n.Payload, " ")
		_, message, _ := strings.Cut(rest, " ")
		switch listener := d.listener.Load(); {
		case from == d.owner:
		case message == "":
			d.heard.Add(1)
		case listener != nil:
			(*listener)([]byte(message))
		}
	}
}

func (d *Postgres) committed() {
	select {
	case d.wrote <- struct{}{}:
	default:
	}
}

// announce tells of commits with an empty message. Inside their transactions, NOTIFY would make all
// nodes' commits wait for each other.
func (d *Postgres) announce(ctx context.Context) {
	for ctx.Err() == nil || len(d.wrote) > 0 {
		select {
		case <-d.wrote:
			_ = d.Tell(context.Background(), "")
			delay.Sleep(ctx, signalPause)
		case <-ctx.Done():
		}
	}
}

// The number also moves each second, for a process that died between a commit and its message.
func (d *Postgres) changes(context.Context, *session) (int64, time.Duration) {
	return d.heard.Load() + time.Now().Unix(), signalPause
}
