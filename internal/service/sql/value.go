package sql

import (
	"context"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"pawl/internal/config"
	"pawl/internal/service"
	"pawl/internal/value"
)

// bytesKey is the only key of an object that stands for binary data.
const bytesKey = "$base64"

// A result gathers what statements return, within the limits.
type result struct {
	columns  []string
	rows     []map[string]any
	affected int64
	lastID   uint64

	limits config.Limits
	size   int
}

func newResult(limits config.Limits) *result {
	return &result{columns: []string{}, rows: []map[string]any{}, limits: limits}
}

func (r *result) begin(columns []string) error {
	for i, name := range columns {
		if slices.Contains(columns[:i], name) {
			return refuse("two columns are named %s, and a row can hold only one: name them apart with AS", name)
		}
	}
	r.columns = append(r.columns[:0], columns...)
	r.size += value.Size(value.Format(columns)) + 100 // for the keys around the rows
	return nil
}

func (r *result) add(cell func(column int) any) error {
	row := make(map[string]any, len(r.columns))
	for i, name := range r.columns {
		row[name] = cell(i)
	}
	r.rows, r.size = append(r.rows, row), r.size+value.Size(row)+1
	switch {
	case len(r.rows) > r.limits.Items:
		return refuse("the result has more than %d rows (limits.items in pawl.yaml): narrow it with WHERE or LIMIT", r.limits.Items)
	case r.size > r.limits.ValueBytes:
		return r.tooLarge()
	}
	return nil
}

func (r *result) tooLarge() error {
	limit := humanize.Bytes(uint64(r.limits.ValueBytes)) //nolint:gosec // a limit is positive
	return refuse("the result is larger than %s (limits.value_bytes in pawl.yaml): select fewer rows or columns", limit)
}

// scan adds the rows of a database/sql driver.
func (r *result) scan(rows *sql.Rows, convert func(column int, v any) any) error {
	cells := make([]any, len(r.columns))
	for i := range cells {
		cells[i] = new(any)
	}
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return err
		}
		if err := r.add(func(i int) any { return convert(i, *cells[i].(*any)) }); err != nil {
			return err
		}
	}
	return rows.Err()
}

// plain turns what a database/sql driver gives into a value.
func plain(v any) any {
	switch v := v.(type) {
	case int64, uint64:
		return json.Number(fmt.Sprint(v))
	case float32:
		return number(strconv.FormatFloat(float64(v), 'g', -1, 32))
	case float64:
		if math.IsInf(v, 0) {
			return strconv.FormatFloat(v, 'g', -1, 64)
		}
		return json.Number(value.Encode(v))
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case []byte:
		return map[string]any{bytesKey: base64.StdEncoding.EncodeToString(v)}
	case string:
		if !utf8.ValidString(v) {
			return plain([]byte(v))
		}
	}
	return v
}

// number keeps a number's digits. NaN and the infinities stay text.
func number(text string) any {
	if value.IsNumber(text) {
		return json.Number(text)
	}
	return text
}

// fromJSON leaves as text what is no JSON, or is nested too deeply for a value.
func fromJSON(text string) any {
	if v, err := value.Decode([]byte(text)); err == nil {
		return v
	}
	return plain(text)
}

// readBytes puts []byte in the place of each parameter that is a file of the run, or binary data.
func readBytes(ctx context.Context, statements []*statement, limit int) error {
	for _, s := range statements {
		for i, v := range s.params {
			object, _ := v.(map[string]any)
			if encoded, ok := object[bytesKey].(string); ok && len(object) == 1 {
				data, err := base64.StdEncoding.DecodeString(encoded)
				if err != nil {
					return fmt.Errorf("%s is not base64: %w", value.Brief(encoded), err)
				}
				s.params[i] = data
			} else if service.IsFile(v) {
				files, err := service.Uploads(ctx, []any{v}, limit)
				if err != nil {
					return err
				}
				s.params[i], limit = append([]byte{}, files[0].Data...), limit-len(files[0].Data)
			}
		}
	}
	return nil
}

// scalar returns a parameter as database/sql takes it, but for a number that is no int64.
func scalar(v any) any {
	switch v := v.(type) {
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole
		}
	case []any, map[string]any:
		return value.Format(v)
	}
	return v
}

// A session is a connection of database/sql, inside a transaction that plain statements begin and end.
type session struct {
	db *sql.DB
	*sql.Conn
}

func connect(ctx context.Context, db *sql.DB) (session, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		_ = db.Close()
	}
	return session{db, conn}, err
}

func (s session) commit(ctx context.Context) error {
	_, err := s.ExecContext(ctx, "COMMIT")
	return err
}

func (s session) close() {
	_ = s.Close()
	_ = s.db.Close()
}
