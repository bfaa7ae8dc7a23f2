package value

import (
	"encoding/base64"
	"fmt"
	"strings"
)

var plainBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "")

// DecodeBase64 takes either alphabet, with or without padding, and a data: URL.
func DecodeBase64(text string) ([]byte, error) {
	encoded := text
	if strings.HasPrefix(text, "data:") {
		_, encoded, _ = strings.Cut(text, ";base64,")
	}
	data, err := base64.RawStdEncoding.DecodeString(plainBase64.Replace(encoded))
	if err != nil || encoded == "" && text != "" {
		return nil, fmt.Errorf("%s is not Base64", Brief(text))
	}
	return data, nil
}
