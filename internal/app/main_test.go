package app_test

import (
	"context"
	"os"
	"testing"

	"pawl/internal/service/shop"
)

// The demo shop is this program, started again. Without this it would run the tests once more.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "shop" {
		_ = shop.Serve(context.Background(), os.Args[3])
		return
	}
	m.Run()
}
