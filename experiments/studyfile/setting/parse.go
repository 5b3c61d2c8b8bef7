package setting

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// ListOf reads items that are separated by commas, except within brackets or backquotes.
func ListOf[T any](parseItem func(string) (T, error)) func(string) ([]T, error) {
	return func(text string) ([]T, error) {
		var items []T
		for _, word := range splitList(text) {
			word = strings.TrimSpace(word)
			if word == "" {
				return nil, fmt.Errorf("the list %q has an empty item: put one comma, and no space, between items",
					text)
			}
			item, err := parseItem(word)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
}

func splitList(text string) (items []string) {
	start, depth := 0, 0
	quoted := false
	for at, r := range text {
		switch {
		case r == '`':
			quoted = !quoted
		case quoted:
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ',' && depth <= 0:
			items, start = append(items, text[start:at]), at+1
		}
	}
	return append(items, text[start:])
}

// Verbatim accepts any text.
func Verbatim[T ~string](text string) (T, error) { return T(text), nil }

// Word accepts any text that is not empty.
func Word(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty: give a value, or leave it out")
	}
	return text, nil
}

// numberSpelling allows a typographic minus, and underscores between digits.
var numberSpelling = strings.NewReplacer("−", "-", "_", "")

// Number reads a finite number.
func Number(text string) (float64, error) {
	v, err := strconv.ParseFloat(numberSpelling.Replace(text), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("%q is not a finite number: write one like 0.5 or 1e-3", text)
	}
	return v, nil
}

// Positive reads a number above 0.
func Positive(text string) (float64, error) {
	v, err := Number(text)
	if err == nil && v <= 0 {
		err = fmt.Errorf("%s is not positive: give a number above 0, such as 0.09", text)
	}
	return v, err
}

// WholeFrom reads whole numbers of at least the given size, also as 1e8 or 10_000.
func WholeFrom[T int | int64](least T) func(string) (T, error) {
	return func(text string) (T, error) {
		v, err := Number(text)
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
