package runner

import (
	"fmt"
	"testing"
)

// A dropped command would leave its run waiting for ever, and nothing would say why.
func TestAnUnknownCommandIsNotDropped(t *testing.T) {
	type sendFax struct{}
	defer func() {
		if got, want := fmt.Sprint(recover()), "runner.sendFax is no command that the runner knows"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}()
	new(driver).perform(sendFax{})
}
