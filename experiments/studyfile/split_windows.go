package studyfile

import "golang.org/x/sys/windows"

// splitWords splits a command as Windows does, so that paths keep their backslashes.
func splitWords(command string) ([]string, error) { return windows.DecomposeCommandLine(command) }
