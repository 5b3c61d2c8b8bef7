package sequence

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A View is what a predictor is told about positions, beside the tokens it sees.
type View int

const (
	// AllPositions tells it where each token is, and which position to predict.
	AllPositions View = iota
	// RelativePositions tells it only each token's offset from the predicted position.
	RelativePositions
	// NoTargetPosition tells it where each token is, but not which position to predict.
	NoTargetPosition
	// NoPositions tells it only how often it has seen each token.
	NoPositions
)

// A sight is all that a predictor knows at one step.
type sight struct {
	where  uint64
	target int
	tokens string
}

func (v View) sight(t term, tokens []rune) sight {
	switch v {
	case RelativePositions:
		return sight{where: uint64(t.sees) << (32 - t.target), tokens: string(tokens)}
	case NoTargetPosition:
		return sight{where: uint64(t.sees), tokens: string(tokens)}
	case NoPositions:
		return sight{tokens: string(slices.Sorted(slices.Values(tokens)))}
	}
	return sight{uint64(t.sees), t.target, string(tokens)}
}

// blur turns exact conditionals into those of the best predictor with this
// view. It must give one answer for all rows that look alike, and the best is
// their mixture, weighted by how often each is met.
func (v View) blur(s *Source, terms []weightedTerm, tables map[term]*table) {
	eachRow := func(visit func(t weightedTerm, row int, seen sight)) {
		for _, t := range terms {
			tokens := make([]rune, t.sees.size())
			for row := range len(tables[t.term].p) / s.tokens {
				spell(tokens, row, s.tokens)
				visit(t, row*s.tokens, v.sight(t.term, tokens))
			}
		}
	}
	mixture := map[sight][]float64{}
	eachRow(func(t weightedTerm, row int, seen sight) {
		if mixture[seen] == nil {
			mixture[seen] = make([]float64, s.tokens)
		}
		floats.AddScaled(mixture[seen], t.weight, tables[t.term].p[row:row+s.tokens])
	})
	eachRow(func(t weightedTerm, row int, seen sight) {
		copy(tables[t.term].logExact[row:], appendLogShares(nil, mixture[seen]))
	})
}

// spell writes the digits of x to dst, the most significant first.
func spell[T int | rune](dst []T, x, base int) {
	for i := len(dst) - 1; i >= 0; i-- {
		dst[i], x = T(x%base), x/base
	}
}
