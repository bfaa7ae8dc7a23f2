package value

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// MaxDigits bounds both the digits of a number and its exponent, wherever it is computed with.
const MaxDigits = 1000

// numeral is a number in JSON's syntax, taken apart.
type numeral struct {
	negative                  bool
	whole, fraction, exponent string
}

func splitNumber(s string) (n numeral, ok bool) {
	s, n.negative = strings.CutPrefix(s, "-")
	n.whole, s = cutDigits(s)
	ok = n.whole == "0" || n.whole != "" && n.whole[0] != '0'
	if strings.HasPrefix(s, ".") {
		n.fraction, s = cutDigits(s[1:])
		ok = ok && n.fraction != ""
	}
	if s != "" && (s[0] == 'e' || s[0] == 'E') {
		n.exponent, s = s[1:], s[1:]
		if s != "" && (s[0] == '+' || s[0] == '-') {
			s = s[1:]
		}
		var digits string
		digits, s = cutDigits(s)
		ok = ok && digits != ""
	}
	return n, ok && s == ""
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && '0' <= s[i] && s[i] <= '9' {
		i++
	}
	return s[:i], s[i:]
}

// IsNumber reports whether a text is a number as JSON writes it.
func IsNumber(s string) bool {
	_, ok := splitNumber(s)
	return ok
}

// power returns the exponent. One too large to be exact is clamped.
func (n numeral) power() (power int64, exact bool) {
	if n.exponent == "" {
		return 0, true
	}
	power, err := strconv.ParseInt(n.exponent, 10, 62)
	return power, err == nil
}

// normal returns the number as sign × 0.digits × 10^scale.
func (n numeral) normal() (sign int, digits string, scale int64) {
	digits = strings.TrimLeft(n.whole+n.fraction, "0")
	if digits == "" {
		return 0, "", 0
	}
	sign = 1
	if n.negative {
		sign = -1
	}
	power, _ := n.power()
	return sign, strings.TrimRight(digits, "0"), power + int64(len(digits)-len(n.fraction))
}

// CompareNumbers orders two numbers exactly, in time that does not depend on their magnitude.
func CompareNumbers(a, b json.Number) int {
	if a == b {
		return 0
	}
	x, _ := splitNumber(string(a))
	y, _ := splitNumber(string(b))
	xSign, xDigits, xScale := x.normal()
	ySign, yDigits, yScale := y.normal()
	if xSign != ySign || xSign == 0 {
		return cmp.Compare(xSign, ySign)
	}
	order := cmp.Or(cmp.Compare(xScale, yScale), strings.Compare(xDigits, yDigits))
	if _, exact := x.power(); order == 0 && !exact {
		order = strings.Compare(x.exponent, y.exponent)
	}
	return xSign * order
}

// CheckNumber refuses a number that would be costly to compute with, such as 1e999999999.
func CheckNumber(number json.Number) error {
	n, ok := splitNumber(string(number))
	if !ok {
		return fmt.Errorf("%s is not a number", Brief(string(number)))
	}
	if power, _ := n.power(); max(power, -power, int64(len(n.whole)+len(n.fraction))) > MaxDigits {
		return fmt.Errorf("%s is out of range: a number has at most %d digits, and an exponent of at most %[2]d", Brief(number), MaxDigits)
	}
	return nil
}

// grouped matches thousands, and India's lakhs and crores, once each separator is an underscore.
var grouped = lazyPattern(`^[1-9]\d{0,2}(_\d{3})+$|^[1-9]\d?(_\d\d)+_\d{3}$`)

// ParseNumber reads a number with local separators, and keeps its digits. A lone point is decimal,
// as in JSON and YAML.
func ParseNumber(text string) (json.Number, error) {
	s := trim(text)
	if !IsNumber(s) {
		var err error
		if s, err = respell(s); err != nil {
			return "", err
		}
	}
	return json.Number(s), CheckNumber(json.Number(s))
}

var pointedThousands = lazyPattern(`^(-?[1-9]\d{0,2})\.(\d{3})$`)

// CheckTyped refuses a value that was read from a person's typing if it is a number such as 12.500,
// which in much of the world means 12500.
func CheckTyped(v any) error {
	number, _ := v.(json.Number)
	if parts := pointedThousands().FindStringSubmatch(string(number)); parts != nil {
		return ambiguous(string(number), "point", parts[1], parts[2])
	}
	return nil
}

// ambiguous suggests each reading in a form that is not ambiguous itself.
func ambiguous(text, separator, before, after string) error {
	decimals, shortened := strings.CutSuffix(after, "0")
	if !shortened {
		decimals += "0"
	}
	return fmt.Errorf("%s is ambiguous: the %s may group thousands or start the decimals; write %s or %s",
		Brief(text), separator, before+after, before+"."+decimals)
}

// respell turns a number with local separators into JSON's syntax.
func respell(text string) (string, error) {
	s := strings.Map(plainNumberRune, width.Fold.String(text))
	sign := ""
	if rest, ok := strings.CutPrefix(s, "-"); ok {
		sign, s = "-", rest
	} else {
		s = strings.TrimPrefix(s, "+")
	}
	exponent := ""
	if i := strings.IndexAny(s, "eE"); i > 0 {
		s, exponent = s[:i], s[i:]
	}

	// The last point or comma starts the fraction, unless it occurs twice.
	whole, fraction := s, ""
	if i := strings.LastIndexAny(s, ".,"); i >= 0 && strings.IndexByte(s, s[i]) == i {
		whole, fraction = s[:i], "."+s[i+1:]
		if s[i] == ',' && len(whole) <= 3 && exponent == "" && grouped().MatchString(whole+"_"+s[i+1:]) {
			return "", ambiguous(text, "comma", sign+whole, s[i+1:])
		}
	}
	if i := strings.IndexAny(whole, ".,_"); i >= 0 {
		if separator := whole[i : i+1]; grouped().MatchString(strings.ReplaceAll(whole, separator, "_")) {
			whole = strings.ReplaceAll(whole, separator, "")
		}
	}
	number := sign + cmp.Or(strings.TrimLeft(whole, "0"), "0") + fraction + exponent
	if digits, rest := cutDigits(whole); digits+fraction == "" || rest != "" || !IsNumber(number) {
		return "", fmt.Errorf("%s is not a number; write digits with no unit, such as 1234.50", Brief(text))
	}
	return number, nil
}

func plainNumberRune(r rune) rune {
	switch {
	case r == '−' || r == '–':
		return '-'
	case r == '\'' || r == '’' || unicode.Is(unicode.Zs, r):
		return '_'
	}
	return r
}

// trim drops the spaces around a value, and the invisible marks that come with copied text.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
	})
}
