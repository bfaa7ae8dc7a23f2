package testenv

import (
	"archive/zip"
	"bytes"
	"io"
)

// Zip makes an uncompressed archive of names and their contents. Writing to a buffer cannot fail.
func Zip(parts ...string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(parts); i += 2 {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: parts[i]})
		_, _ = io.WriteString(part, parts[i+1])
	}
	_ = archive.Close()
	return packed.Bytes()
}
