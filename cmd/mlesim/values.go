package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A value is a flag of one item, read by parse.
type value[T any] struct {
	into  *T
	parse func(string) (T, error)
	shown string // the default, for help
}

func (v *value[T]) Type() string   { return "value" }
func (v *value[T]) String() string { return v.shown }

func (v *value[T]) Set(text string) error {
	item, err := v.parse(strings.TrimSpace(text))
	if err == nil {
		*v.into, v.shown = item, text
	}
	return err
}

// bindValue adds a flag whose default is written as a user would write it, or
// is "" to leave *into alone. A `word` in usage names the flag's argument.
func bindValue[T any](flags *pflag.FlagSet, into *T, parse func(string) (T, error), name, byDefault, usage string) {
	v := &value[T]{into: into, parse: parse}
	if byDefault != "" {
		if err := v.Set(byDefault); err != nil {
			panic(fmt.Sprintf("the default of --%s: %v", name, err))
		}
	}
	flags.Var(v, name, usage)
}

// listOf reads items that are separated by commas.
func listOf[T any](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(text string) ([]T, error) {
		var items []T
		for word := range strings.SplitSeq(text, ",") {
			if word = strings.TrimSpace(word); word == "" {
				return nil, fmt.Errorf("the list %q has an empty item: put one comma, and no space, between items", text)
			}
			item, err := parse(word)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
}

// bindList adds a flag for a list, to which a repeat of the flag adds.
func bindList[T any](flags *pflag.FlagSet, into *[]T, parse func(string) (T, error), name, usage string) {
	bindValue(flags, into, func(text string) ([]T, error) {
		items, err := listOf(parse)(text)
		return append(*into, items...), err
	}, name, "", usage)
}

func parseWord(text string) (string, error) {
	if text == "" {
		return "", fmt.Errorf("it is empty: give a value, or leave the flag out")
	}
	return text, nil
}

func parseNumber(text string) (float64, error) {
	plain := strings.NewReplacer("−", "-", "_", "").Replace(text)
	v, err := strconv.ParseFloat(plain, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("%q is not a finite number: write one like 0.5 or 1e-3", text)
	}
	return v, nil
}

func parsePositive(text string) (float64, error) {
	v, err := parseNumber(text)
	if err == nil && v <= 0 {
		err = fmt.Errorf("%s is not positive: give a number above 0, such as 0.09", text)
	}
	return v, err
}

func parseShare(text string) (float64, error) {
	v, err := parseNumber(text)
	if err == nil && !(v > 0 && v < 1) {
		err = fmt.Errorf("%s is not a probability: give a number between 0 and 1, such as 0.95 for 95%%", text)
	}
	return v, err
}

// wholeFrom reads whole numbers of at least the given size, also as 1e8 or 10_000.
func wholeFrom[T int | int64](least T) func(string) (T, error) {
	return func(text string) (T, error) {
		v, err := parseNumber(text)
		switch {
		case err != nil || v != math.Trunc(v):
			return 0, fmt.Errorf("%q is not a whole number: write one like 20, 10_000 or 1e6", text)
		case v < float64(least):
			return 0, fmt.Errorf("%s is too few: give at least %d", text, least)
		case v > 1<<53 || float64(T(v)) != v:
			return 0, fmt.Errorf("%s is past every limit: give a smaller number", text)
		}
		return T(v), nil
	}
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is no seed: give a whole number from 0 to %d", text, uint64(math.MaxUint64))
	}
	return seed, nil
}

// parseDuration takes a bare number as seconds.
func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is no length of time: write one like 30, 90s or 5m", text)
	}
	return d, nil
}

// completeWith offers fixed words for a flag's value in shell completion.
func completeWith(c *cobra.Command, flag string, words ...string) {
	// This fails only for a flag that is missing or has its words already.
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
