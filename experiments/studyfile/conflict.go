package studyfile

import "fmt"

// A ConflictError is about keys that do not go together. It keeps their names
// apart from its words, so that a command can show them as flags.
type ConflictError struct {
	// format has a %s for each of keys.
	format string
	keys   []string
}

func (c *ConflictError) Error() string { return c.Spell("") }

// Spell returns the message with a prefix before the name of each key.
func (c *ConflictError) Spell(prefix string) string {
	var names []any
	for _, key := range c.keys {
		names = append(names, prefix+key)
	}
	return fmt.Sprintf(c.format, names...)
}
