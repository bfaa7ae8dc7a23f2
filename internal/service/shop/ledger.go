package shop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const ledgerFile = "shop-refunds.jsonl"

var errMaybePaid = errors.New("the refund may not have been saved")

// A Refund is money that the shop has paid back.
type Refund struct {
	ID       string      `json:"id"`
	Order    string      `json:"order"`
	Amount   json.Number `json:"amount"`
	Currency string      `json:"currency"`
}

type entry struct {
	Refund
	Key string `json:"key,omitempty"`
}

// A ledger is the file of refunds, one a line.
type ledger struct {
	path    string
	refunds []entry
	size    int64 // of the whole lines; a crash may have left half of another
}

// withLedger lends the ledger to one caller at a time, across processes.
func withLedger(dir string, use func(*ledger) error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	l := &ledger{path: filepath.Join(dir, ledgerFile)}
	lock := flock.New(l.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()

	content, err := os.ReadFile(l.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	content = content[:bytes.LastIndexByte(content, '\n')+1]
	l.size = int64(len(content))
	for decoder := json.NewDecoder(bytes.NewReader(content)); decoder.More(); {
		var e entry
		if err := decoder.Decode(&e); err != nil {
			return fmt.Errorf("read %s: %w", l.path, err)
		}
		l.refunds = append(l.refunds, e)
	}
	return use(l)
}

func (l *ledger) add(e entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(append(line, '\n'), l.size)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("%w: %w", errMaybePaid, err)
	}
	return nil
}

func (l *ledger) paid() []Refund {
	refunds := make([]Refund, len(l.refunds))
	for i, e := range l.refunds {
		refunds[i] = e.Refund
	}
	return refunds
}

// Refunds returns those that are kept in dir, oldest first.
func Refunds(dir string) (refunds []Refund, err error) {
	err = withLedger(dir, func(l *ledger) error {
		refunds = l.paid()
		return nil
	})
	return refunds, err
}
