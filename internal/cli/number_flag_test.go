package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestANumericFlagReadsWhatPeopleType(t *testing.T) {
	cmd := &cobra.Command{}
	cmd.Flags().Uint16("calls", 0, "")
	readNumbersAsTyped(cmd)
	flag := cmd.Flags().Lookup("calls").Value
	for typed, want := range map[string]string{
		"1,000": "1000", "2.500": "2500", "3 000": "3000", "010": "10",
		"1.5": "it takes a whole number", "-1": "it cannot be negative", "70,000": "it is too large", "ten": `"ten" is not a number`,
	} {
		err := flag.Set(typed)
		if err == nil && flag.String() != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %s and %v, not %s", typed, flag, err, want)
		}
	}
}
