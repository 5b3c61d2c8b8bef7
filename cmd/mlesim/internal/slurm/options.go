package slurm

import (
	"slices"
	"strings"
)

// A name holds the spellings of one of sbatch's options. As in getopt_long, the long
// one may be cut down to the shortest that no other option starts with.
type name struct{ long, shortest, short string }

var (
	clustersOption = name{"--clusters", "--cluster", "-M"}
	quietOption    = name{"--quiet", "--qu", "-Q"}
)

// ownOptions would undo what a Batch asks of sbatch.
var ownOptions = []struct {
	name
	fix string
}{
	{name{"--array", "--ar", "-a"}, "use --shards"},
	{name{"--wait", "--wait", "-W"}, "put --wait before the --"},
	{name{"--test-only", "--te", ""}, "use --dry-run"},
	{name{"--wrap", "--wr", ""}, "leave it out"},
}

// switches are the letters of sbatch's short options that take no value.
const switches = "HOQVWhsv"

// An option is one of the user's options for sbatch.
type option struct {
	key, value string
	words      []string // as sbatch takes it
}

func (o option) is(n name) bool {
	return n.short != "" && o.key == n.short || strings.HasPrefix(n.long, o.key) && strings.HasPrefix(o.key, n.shortest)
}

// parseOptions takes apart words such as -HQ, -Mname, --time=5 and --time 5.
func parseOptions(words []string) []option {
	var options []option
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		isShort := len(word) >= 2 && word[0] == '-' && word[1] != '-'
		o := option{words: []string{word}}
		switch {
		case isShort && len(word) > 2 && strings.Contains(switches, word[1:2]):
			o.key, o.words = word[:2], []string{word[:2]}
			words = slices.Concat([]string{"-" + word[2:]}, words)
		case isShort:
			o.key, o.value = word[:2], word[2:]
		default:
			o.key, o.value, _ = strings.Cut(word, "=")
		}
		if o.key == word && len(words) > 0 && !strings.HasPrefix(words[0], "-") {
			o.value, o.words = words[0], append(o.words, words[0])
			words = words[1:]
		}
		options = append(options, o)
	}
	return options
}

// passedOn returns the user's options without --quiet, which would hide the job's number.
func (b Batch) passedOn() []string {
	var words []string
	for _, o := range parseOptions(b.Options) {
		if !o.is(quietOption) {
			words = append(words, o.words...)
		}
	}
	return words
}
