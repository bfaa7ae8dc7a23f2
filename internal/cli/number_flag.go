package cli

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pawl/internal/value"
)

// readNumbersAsTyped has every numeric flag of a command and those below it read what people type.
// By itself, pflag takes 010 for 8, and refuses 1,000 in the words of strconv.
func readNumbersAsTyped(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		switch strings.TrimRight(f.Value.Type(), "0123456789") {
		case "int", "uint":
			f.Value = numberFlag{Value: f.Value, whole: true}
		case "float":
			f.Value = numberFlag{Value: f.Value}
		}
	})
	for _, sub := range cmd.Commands() {
		readNumbersAsTyped(sub)
	}
}

type numberFlag struct {
	pflag.Value
	whole bool
}

func (n numberFlag) Set(text string) error {
	// In a whole number, a lone comma or point before three digits can only group thousands.
	if n.whole && regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`).MatchString(text) {
		text = text[:len(text)-4] + text[len(text)-3:]
	}
	number, err := value.ParseNumber(text)
	if err != nil {
		return err
	}
	switch err := n.Value.Set(string(number)); {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return errors.New("it is too large")
	case number[0] == '-' && !strings.ContainsAny(string(number), ".eE"):
		return errors.New("it cannot be negative")
	}
	return errors.New("it takes a whole number")
}
