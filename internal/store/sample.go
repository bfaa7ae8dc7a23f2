package store

import (
	"context"
	"database/sql"
	"time"

	"pawl/internal/value"
)

// Samples keeps the real values that the builder shows beside a draft's steps.
type Samples struct{ *database }

// A Sample is the values around one pass of a step.
type Sample struct {
	// Fields has every name that the step's expressions could read when it started, such as a loop's item.
	Fields    map[string]any `json:"fields"`
	Tool      string         `json:"tool,omitempty"` // that gave the result
	Arguments map[string]any `json:"arguments,omitempty"`
	// Result is a call's result, a trigger's item, or the fields that another kind of step filled.
	Result any       `json:"result,omitempty"`
	Mocked bool      `json:"mocked,omitempty"` // the call was not made
	Error  string    `json:"error,omitempty"`
	Tried  bool      `json:"tried,omitempty"` // the step ran alone
	Run    string    `json:"run,omitempty"`
	At     time.Time `json:"at,omitzero"`
}

// Get returns the sample of a step, by its nested id. The trigger's is the empty one.
func (s *Samples) Get(ctx context.Context, workflow, step string) (*Sample, error) {
	return one(ctx, s.reader, "sample of "+step, scanSample, `SELECT data FROM samples WHERE workflow = $1 AND step = $2`, workflow, step)
}

func scanSample(rows *sql.Rows) (*Sample, error) {
	var data []byte
	if err := rows.Scan(&data); err != nil {
		return nil, err
	}
	var sample Sample
	return &sample, value.Unmarshal(data, &sample)
}

// Save replaces the sample of a step, unless its workflow is gone.
func (s *Samples) Save(workflow, step string, sample *Sample) error {
	data := value.Encode(sample)
	return s.write(func(ctx context.Context, tx *session) error {
		return tx.do(ctx, `INSERT INTO samples (workflow, step, data) SELECT id, CAST($2 AS TEXT), $3 FROM workflows WHERE id = $1
			ON CONFLICT (workflow, step) DO UPDATE SET data = excluded.data`, workflow, step, data)
	})
}
