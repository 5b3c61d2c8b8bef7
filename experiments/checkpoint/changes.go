package checkpoint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An object is a study, or a scenario or estimator in one. Its keys are not
// known here, so that a new setting can never be left out of the comparison.
type object map[string]json.RawMessage

// Changes names the settings in which two studies differ, as in "n is 10, 20
// there and 10, 30 here". It returns "" if there are none. Known answers
// change no tally, and do not count.
func Changes(there, here Header) string { return changesBeyond(there, here, nil) }

const answersKey = "expectations"

// Where a program starts from is no part of a study: shards may run in different checkouts.
const dirKey = "dir"

// definitions gives the word for one entry of each list whose entries the user names.
var definitions = map[string]string{
	"set": "the parameter", "targets": "the target", "nulls": "the null of", "measures": "the measure",
	"columns": "the column",
}

// sameAnswers reports whether two studies have the same known answers.
func sameAnswers(there, here Header) bool {
	var a, b object
	_, _ = json.Unmarshal(there.Study, &a), json.Unmarshal(here.Study, &b) // a damaged study has none
	return len(compare(answersKey, a[answersKey], b[answersKey], nil)) == 0
}

// changesBeyond is Changes that lets the ignored settings differ.
func changesBeyond(there, here Header, ignored []string) string {
	ignored = append(slices.Clone(ignored), answersKey)
	// The sources follow from data lines, so they are named only if nothing else differs.
	changes := compare("study", there.Study, here.Study, append(ignored, "sources"))
	if len(changes) == 0 {
		changes = compare("study", there.Study, here.Study, ignored)
	}
	if len(changes) > 4 {
		changes = append(changes[:4], "and more")
	}
	return strings.Join(changes, "; ")
}

// flagOf spells a stored key as the user does.
func flagOf(key string) string { return strings.ReplaceAll(key, "_", "-") }

func change(name, there, here string) string {
	// Long values are shown from just before the place where they part.
	same := 0
	for same < min(len(there), len(here)) && there[same] == here[same] {
		same++
	}
	show := func(text string) string {
		if same > 40 {
			text = "…" + strings.ToValidUTF8(text[same-12:], "")
		}
		if runes := []rune(text); len(runes) > 60 {
			text = string(runes[:60]) + "…"
		}
		return cmp.Or(text, "not set")
	}
	return fmt.Sprintf("%s is %s there and %s here", name, show(there), show(here))
}

func compare(name string, there, here json.RawMessage, ignored []string) []string {
	if bytes.Equal(there, here) {
		return nil
	}
	var a, b object
	if json.Unmarshal(there, &a) == nil && json.Unmarshal(here, &b) == nil {
		var changes []string
		for _, key := range keys(a, b) {
			if key != dirKey && !slices.Contains(ignored, key) {
				changes = append(changes, compare(flagOf(key), a[key], b[key], nil)...)
			}
		}
		return changes
	}
	var as, bs []object
	if json.Unmarshal(there, &as) != nil || json.Unmarshal(here, &bs) != nil {
		return []string{change(name, listed(there), listed(here))}
	}
	if word, isNamed := definitions[name]; isNamed && slices.Equal(column(as, "name"), column(bs, "name")) {
		return compareEach(as, bs, func(o object, _ string) string { return word + " " + plain(o["name"]) })
	}
	if name == "grids" && len(as) == 1 && len(bs) == 1 {
		return compareEach(as, bs, func(_ object, key string) string { return key })
	}
	return compareLists(name, as, bs)
}

// compareEach compares two lists of one length, entry by entry.
func compareEach(there, here []object, nameOf func(entry object, key string) string) (changes []string) {
	for i := range there {
		for _, key := range keys(there[i], here[i]) {
			changes = append(changes, compare(nameOf(there[i], key), there[i][key], here[i][key], nil)...)
		}
	}
	return changes
}

// listed is plain, except that it also takes the brackets and quotes off a list of texts.
func listed(value json.RawMessage) string {
	var texts []json.RawMessage
	if json.Unmarshal(value, &texts) != nil || len(texts) == 0 || texts[0][0] != '"' {
		return plain(value)
	}
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = plain(text)
	}
	return strings.Join(words, ", ")
}

// compareLists undoes the grid: it names a setting by the values that it takes
// over all scenarios, which is how the user wrote it.
func compareLists(name string, there, here []object) []string {
	var changes, rearranged []string
	for _, key := range keys(slices.Concat(there, here)...) {
		a, b := column(there, key), column(here, key)
		if key == dirKey || slices.Equal(a, b) {
			continue
		}
		if key == "name" {
			return []string{change(name, strings.Join(a, ", "), strings.Join(b, ", "))}
		}
		if a, b := distinct(a), distinct(b); a != b {
			changes = append(changes, change(flagOf(key), a, b))
		}
		rearranged = append(rearranged, key)
	}
	switch {
	case len(changes) > 0 || len(rearranged) == 0:
		return changes
	case len(there) != len(here):
		return []string{change("the number of "+name, fmt.Sprint(len(there)), fmt.Sprint(len(here)))}
	}
	return []string{
		fmt.Sprintf("the %s combine their values of %s in another way", name, strings.Join(rearranged, ", ")),
	}
}

// keys puts short names first, which brings n before what follows from it.
func keys(objects ...object) []string {
	all := object{}
	for _, o := range objects {
		maps.Copy(all, o)
	}
	return slices.SortedFunc(maps.Keys(all), func(a, b string) int {
		return cmp.Or(len(a)-len(b), cmp.Compare(a, b))
	})
}

func column(objects []object, key string) []string {
	values := make([]string, len(objects))
	for i, o := range objects {
		values[i] = plain(o[key])
	}
	return values
}

func distinct(values []string) string {
	seen := map[string]bool{"": true}
	var kept []string
	for _, v := range values {
		if !seen[v] {
			seen[v], kept = true, append(kept, v)
		}
	}
	return strings.Join(kept, ", ")
}

// plain takes the quotes off text. Its escapes stay, so it is safe to print.
func plain(value json.RawMessage) string {
	if len(value) > 2 && value[0] == '"' {
		return string(value[1 : len(value)-1])
	}
	return string(value)
}
