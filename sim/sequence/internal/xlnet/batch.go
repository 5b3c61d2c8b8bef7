package xlnet

import (
	"math"
	"math/bits"
	"slices"
)

// An Example is one segment of at most 64 tokens. The examples of a batch have
// the same numbers of tokens, targets and memory rows, and the same Places.
type Example struct {
	Tokens []int
	// Segments gives each token a segment id; memory has id 0. Nil leaves the
	// segment term out of the attention scores.
	Segments []int
	// Sees says, in bit j of Sees[i], whether the content stream at position i
	// may see position j. It always sees itself and the memory.
	Sees []uint64
	// Targets are what the query stream predicts. With none, the outputs are
	// those of the content stream, one for each position.
	Targets []Target
	// Memory is what Network.Remember kept of earlier segments: for each layer,
	// rows of Width numbers. It is a constant to the gradient.
	Memory [][]float64
	// Places says where each row of memory, and then each token, stands in the
	// whole text. Only their differences matter. Nil makes them consecutive.
	Places []int
}

// A Target is a position to predict, and the positions seen in predicting it.
type Target struct {
	Position int
	Sees     uint64
}

// layout places a batch in the rows of one matrix: every example's memory, then
// their content streams, then their query streams. Keys come from the first two
// parts and queries from the last two, so each is a single matrix product.
type layout struct {
	length, memory int // rows of each example
	content, query int // first row of each stream
	output, rows   int // first row that gives logits; number of rows
	segmented      bool

	places      []int // of an example's memory rows and tokens
	least, most int   // distances from a token back to a key

	links []link
	first []int // links[first[r-content]:first[r-content+1]] are those of row r
}

// A link lets a row attend to a key.
type link struct {
	key      int // a row of the batch
	distance int // a row of the table of sinusoids
	segment  int // 0 within a segment, 1 across segments
}

func (l *layout) arrange(batch []Example, width int) {
	e := batch[0]
	l.length, l.memory, l.segmented = len(e.Tokens), 0, e.Segments != nil
	if e.Memory != nil {
		l.memory = len(e.Memory[0]) / width
	}
	l.place(e.Places)
	l.content = len(batch) * l.memory
	l.query = l.content + len(batch)*l.length
	l.rows = l.query + len(batch)*len(e.Targets)
	l.output = l.query
	if len(e.Targets) == 0 {
		l.output = l.content
	}

	l.links, l.first = l.links[:0], append(l.first[:0], 0)
	for b := range batch {
		for i, sees := range batch[b].Sees {
			l.addRow(b, batch[b].Segments, i, sees|1<<i)
		}
	}
	for b := range batch {
		for _, t := range batch[b].Targets {
			l.addRow(b, batch[b].Segments, t.Position, t.Sees)
		}
	}
}

func (l *layout) place(given []int) {
	l.places = append(l.places[:0], given...)
	for len(l.places) < l.memory+l.length {
		l.places = append(l.places, len(l.places))
	}
	tokens := l.places[l.memory:]
	l.least = slices.Min(tokens) - slices.Max(l.places)
	l.most = slices.Max(tokens) - slices.Min(l.places)
}

// addRow links the next row, at position i of example b, to the keys that it sees.
// A hidden key has no link at all, so nothing of it can leak.
func (l *layout) addRow(b int, segments []int, i int, sees uint64) {
	add := func(key, j int) {
		k := link{key: key, distance: l.places[l.memory+i] - l.places[l.memory+j] - l.least}
		if l.segmented && (j < 0 && segments[i] != 0 || j >= 0 && segments[i] != segments[j]) {
			k.segment = 1
		}
		l.links = append(l.links, k)
	}
	for m := range l.memory {
		add(b*l.memory+m, m-l.memory)
	}
	for ; sees != 0; sees &= sees - 1 {
		j := bits.TrailingZeros64(sees)
		add(l.content+b*l.length+j, j)
	}
	l.first = append(l.first, len(l.links))
}

// linksOf returns the links of a row, and the number of the first.
func (l *layout) linksOf(row int) ([]link, int) {
	from, to := l.first[row-l.content], l.first[row-l.content+1]
	return l.links[from:to], from
}

// sinusoids fills table with the encoding of each distance from the least to
// the most: all the sines, then all the cosines.
func (l *layout) sinusoids(table *matrix, width int) {
	table.reset(l.most-l.least+1, width)
	half := width / 2
	for m := range half {
		frequency := math.Pow(10000, -float64(m)/float64(half))
		for r := range table.rows {
			row := table.row(r)
			row[m], row[half+m] = math.Sincos(float64(r+l.least) * frequency)
		}
	}
}
