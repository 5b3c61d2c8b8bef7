package sequence

// BuiltinNames lists the built-in sources.
func BuiltinNames() []string { return []string{"hmm3", "markov1", "markov2"} }

// Builtin returns the definition of a built-in source. Each has 3 tokens and
// length 5: hmm3 remembers its whole past, markov1 one token and markov2 two.
// Only markov2 is not stationary.
func Builtin(name string) (Definition, bool) {
	switch name {
	case "hmm3":
		return Definition{
			Kind: "hmm", Length: 5,
			Initial:    []float64{0.4, 0.4, 0.2},
			Transition: [][]float64{{0.8, 0.18, 0.02}, {0.04, 0.8, 0.16}, {0.32, 0.04, 0.64}},
			Emission:   [][]float64{{0.85, 0.1, 0.05}, {0.1, 0.8, 0.1}, {0.05, 0.15, 0.8}},
		}, true
	case "markov1":
		return Definition{
			Kind: "markov", Length: 5,
			Initial:    []float64{0.4, 0.4, 0.2},
			Transition: [][]float64{{0.6, 0.3, 0.1}, {0.2, 0.6, 0.2}, {0.4, 0.2, 0.4}},
		}, true
	case "markov2":
		return Definition{
			Kind: "markov", Length: 5,
			Initial: []float64{0.5, 0.3, 0.2},
			Second:  [][]float64{{0.2, 0.6, 0.2}, {0.3, 0.2, 0.5}, {0.5, 0.25, 0.25}},
			Transition: [][]float64{
				{0.1, 0.8, 0.1}, {0.1, 0.2, 0.7}, {0.7, 0.1, 0.2},
				{0.2, 0.1, 0.7}, {0.7, 0.2, 0.1}, {0.1, 0.7, 0.2},
				{0.6, 0.2, 0.2}, {0.2, 0.7, 0.1}, {0.15, 0.1, 0.75},
			},
		}, true
	}
	return Definition{}, false
}
