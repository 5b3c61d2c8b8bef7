// Package format names the versions of a stored result.
package format

import "strconv"

// A stored result names its format as Prefix and a version, from 1 to Newest.
const (
	Prefix = "mlesim-result/"
	Newest = 2
)

// Name returns that of a version.
func Name(version int) string { return Prefix + strconv.Itoa(version) }
