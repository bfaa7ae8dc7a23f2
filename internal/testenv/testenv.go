// Package testenv holds what the tests of all packages share, and finds what they need from outside the repository.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Missing skips a test that lacks a server, a program or data, and notes that in the file that
// PAWL_TEST_SKIPS names. On the project's own CI, which has the shared folder and so must have
// everything, it fails the test instead.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	if _, err := os.Stat(sharedDir()); err == nil && os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	if path := os.Getenv("PAWL_TEST_SKIPS"); path != "" {
		test, _, _ := strings.Cut(t.Name(), "/")
		if err := appendLine(path, test+": "+reason); err != nil {
			t.Fatal(err)
		}
	}
	t.Skip(reason)
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Close())
}

// Size chooses how much of a long proof to run: the small part, or under `make test-long` the whole.
func Size[T any](small, whole T) T {
	if os.Getenv("PAWL_TEST_LONG") != "" {
		return whole
	}
	return small
}

// Root returns the repository's folder.
func Root() string { return root }

// A test starts in its package's folder, and may leave it later.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

func sharedDir() string { return filepath.Join(Root(), "..", "shared") }

// Shared returns a folder of public test data, which is kept beside the repository.
func Shared(t testing.TB, name string) string {
	t.Helper()
	return folder(t, filepath.Join(sharedDir(), "data", name), "the public test data is not there")
}

// NodeModule returns the folder of an npm package that e2e/package.json lists.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	return folder(t, filepath.Join(Root(), "e2e", "node_modules", name), "run npm ci in e2e")
}

func folder(t testing.TB, path, advice string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, "%s is missing: %s", path, advice)
	}
	return path
}
