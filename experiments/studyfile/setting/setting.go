// Package setting describes a setting once, for both a key of a study file and the
// flag of the same name: where its value goes, how its text is read, and what help
// says about it. It is for programs that put flags over a study file, or add keys of
// their own to one. To read a study, package studyfile is enough.
package setting

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A Key is one setting, bound to the variable that holds its value.
type Key struct {
	Name  string
	Value Value
	// Usage is a line of help. A `word` in it names the value.
	Usage string
	// Default is written as a user would write it. With "" there is none to show.
	Default string
	// Choices are offered by a shell's completion. Other values may be right too.
	Choices []string
	Path    Path
	// Vector says that a list is one value, and makes no grid of scenarios.
	Vector bool
	// Replaces names the keys that say the same thing in another way. Where this
	// key overrides a file, or the top of one, they give way too.
	Replaces []string
}

// A Path says what a key's value names. In a study file, a path is relative to the file.
type Path int

// The zero Path is that of a key that names neither.
const (
	File Path = iota + 1
	Folder
)

// Keys is a table of settings.
type Keys []Key

// Find returns the key of that name, or nil.
func (keys Keys) Find(name string) *Key {
	i := slices.IndexFunc(keys, func(key Key) bool { return key.Name == name })
	if i < 0 {
		return nil
	}
	return &keys[i]
}

// Names lists the names of the keys.
func (keys Keys) Names() []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	return names
}

// A Value reads text into a variable.
type Value struct {
	Form Form
	Set  func(text string) error
	// SetWords, if there is one, takes a study file's list in place of Set.
	SetWords func(words []string)
	// Clear puts the variable back to zero.
	Clear func()
	// Adds says that setting it again adds to it, and replaces nothing.
	Adds bool
}

// A Form says how a value in a study file is spelled for Set.
type Form int

const (
	// Joined takes the items of a list at once, with commas between them.
	Joined Form = iota
	// Repeated takes them one at a time, since an item may hold a comma.
	Repeated
	// Single takes no list.
	Single
	// Switch is true or false. As a flag it needs no value.
	Switch
	// Named is NAME=VALUE, once for each name. In a study file it is a table, and
	// each of its names is inherited and overridden alone.
	Named
)

func newValue[T any](form Form, into *T, parse func(string) (T, error)) Value {
	set := func(text string) error {
		value, err := parse(text)
		if err == nil {
			*into = value
		}
		return err
	}
	return Value{Form: form, Set: set, Clear: func() { *into = *new(T) }}
}

// One returns a value that parse reads, without the spaces around it. Setting it
// again replaces it.
func One[T any](into *T, parse func(string) (T, error)) Value {
	return newValue(Joined, into, func(text string) (T, error) { return parse(strings.TrimSpace(text)) })
}

// List returns a value of items that are separated by commas. Setting it again adds to it.
func List[T any](into *[]T, parseItem func(string) (T, error)) Value {
	return Items(into, ListOf(parseItem))
}

// Items is List for items that parse tells apart in a way of its own.
func Items[T any](into *[]T, parse func(string) ([]T, error)) Value {
	value := One(into, func(text string) ([]T, error) {
		items, err := parse(text)
		return append(*into, items...), err
	})
	value.Adds = true
	return value
}

// Each returns a value that gains one item each time that it is set.
func Each[T any](into *[]T, parseItem func(string) (T, error)) Value {
	value := newValue(Repeated, into, func(text string) ([]T, error) {
		item, err := parseItem(text)
		return append(*into, item), err
	})
	value.Adds = true
	return value
}

// Text returns a value that is kept as it is written.
func Text[T ~string](into *T) Value { return newValue(Single, into, Verbatim[T]) }

// Bool returns a value that is true or false.
func Bool(into *bool) Value {
	return newValue(Switch, into, func(text string) (bool, error) {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return false, errors.New("it is true or false")
		}
		return on, nil
	})
}
