package studyfile

import "strings"

// nearest returns the name that takes the fewest edits to reach from word,
// allowing for a word that is a name with something added or cut off.
func nearest(word string, names []string) string {
	word = strings.ToLower(strings.ReplaceAll(word[:min(len(word), 100)], "_", "-"))
	best, least := "", 0
	for _, name := range names {
		cost := 2 * edits(word, name)
		if min(len(word), len(name)) > 2 && (strings.Contains(word, name) || strings.Contains(name, word)) {
			cost = min(cost, 3)
		}
		if best == "" || cost < least {
			best, least = name, cost
		}
	}
	return best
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
