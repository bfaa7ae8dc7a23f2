package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pawl/internal/journal"
	"pawl/internal/testenv"
)

// People's data was written with these. If a change breaks a test that uses one, it needs a migration.
var frozen = map[string]string{
	"internal/store/migrations/0001_schema.sql": "3b2ce85742c5c1bbe5254ecac49c4823622be46d3d0b6fbddfbd46d0bec1a1dd",
	"e2e/testdata/first-version.db":             "a9d738fa605220b8f35777338e680b04f06d2a0926c0bc341a4c2d6202bd25da",
	"e2e/testdata/first-version-sqlite.zip":     "f14cd041a8755cfdb374d04cbf5fd865fb5269f80bb8a1c6f3edb15b91e9061c",
	"e2e/testdata/first-version-postgres.zip":   "b0e2429ab08d58b72d93e322f96c1b49cc50a255775d2eeac7399680ea043269",

	"internal/store/migrations/0002_format.sql": "5654613c668044ed57db2e946ff4ba68fdb5a8d522a785e539ee32911e44cbc6",
	"e2e/testdata/second-version-sqlite.zip":    "c9a2d95162d8b5fcbaa7b3e7febc5c63b0783e09ee5c359622e1eede52ad4b8f",
	"e2e/testdata/second-version-postgres.zip":  "0c3df303ff422c45f399151877d4b50a831cebf4a8219c49146b6906c3389ed7",
}

func TestReleasedFormatsAreFrozen(t *testing.T) {
	for name, want := range frozen {
		data, err := os.ReadFile(filepath.Join(testenv.Root(), name))
		if got := fmt.Sprintf("%x", sha256.Sum256(data)); err != nil || got != want {
			t.Errorf("%s has changed (%v): put it back, and add a migration", name, err)
		}
	}
}

func TestEachFormatHasOneMigration(t *testing.T) {
	if files, _ := migrations.ReadDir("migrations"); len(files) != journal.Format {
		t.Errorf("there are %d migrations, and journal.Format is %d", len(files), journal.Format)
	}
}
