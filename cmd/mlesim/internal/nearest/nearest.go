// Package nearest finds the flag, key or claim that a mistyped word was meant to be.
package nearest

import "strings"

// Name returns the name that takes the fewest edits to reach from word,
// allowing for a word that is a name with something added or cut off. Likely says
// whether it is close enough for the word to be a slip.
func Name(word string, names []string) (best string, likely bool) {
	word = strings.ToLower(strings.ReplaceAll(word[:min(len(word), 100)], "_", "-"))
	least := 0
	for _, name := range names {
		cost := 2 * edits(word, name)
		if min(len(word), len(name)) > 2 && (strings.Contains(word, name) || strings.Contains(name, word)) {
			cost = min(cost, 3)
		}
		if best == "" || cost < least || cost == least && edits(word, name) < edits(word, best) {
			best, least = name, cost
		}
	}
	return best, best != "" && least <= 2*min(2, len(word)/2)
}

// edits is the Levenshtein distance.
func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
