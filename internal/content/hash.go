package content

import (
	"crypto/sha256"
	"fmt"
)

// Hash returns the SHA-256 of a document's text, in hex.
func Hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
