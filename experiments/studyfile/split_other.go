//go:build !windows

package studyfile

import "github.com/kballard/go-shellquote"

// splitWords splits a command as a POSIX shell does, and expands nothing.
func splitWords(command string) ([]string, error) { return shellquote.Split(command) }
