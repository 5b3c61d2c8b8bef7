package sequence

import "math"

// A scorer holds what all trials share of one objective on one source.
type scorer struct {
	factorization
	source *Source
	// terms and tables cover all orders, and are nil if they would be too many.
	terms  []weightedTerm
	tables map[term]*table
	// logTruth is the log probability of each sequence's predicted tokens given
	// the rest, and entropy the mean of its negative.
	logTruth []float64
	entropy  float64
}

func newScorer(source *Source, f factorization, view View) *scorer {
	s := &scorer{factorization: f, source: source}
	s.listTruth()
	if !s.tablesFit(source) {
		return s
	}
	s.terms, s.tables = s.allTerms(), map[term]*table{}
	for _, t := range s.terms {
		s.tables[t.term] = source.newTable(t.term)
	}
	if view != AllPositions {
		view.blur(source, s.terms, s.tables)
	}
	return s
}

// listTruth divides the joint law by that of the given tokens. It uses no chain
// of conditionals, so that comparing one with it tests something.
func (s *scorer) listTruth() {
	joint, completions := s.source.joint, s.source.sequencesOver(^s.given)
	s.logTruth = make([]float64, len(joint))
	var entropy compensatedSum
	for _, given := range s.source.sequencesOver(s.given) {
		var marginal compensatedSum
		for _, rest := range completions {
			marginal.add(joint[given+rest])
		}
		for _, rest := range completions {
			if x := given + rest; joint[x] > 0 {
				s.logTruth[x] = math.Log(joint[x] / marginal.total)
				entropy.add(-joint[x] * s.logTruth[x])
			}
		}
	}
	s.entropy = entropy.total
}

// compensatedSum is Kahan's, which keeps a million terms accurate to rounding.
type compensatedSum struct{ total, lost float64 }

func (c *compensatedSum) add(x float64) {
	x -= c.lost
	total := c.total + x
	c.total, c.lost = total, (total-c.total)-x
}

// sourceLoss is the source's own mean loss on a sample.
func (s *scorer) sourceLoss(d *sample) (loss float64) {
	for _, x := range d.distinct {
		loss -= float64(d.count[x]) * s.logTruth[x]
	}
	return loss / float64(d.size)
}

func (s *scorer) table(t term) *table {
	if s.tables == nil {
		return s.source.newTable(t)
	}
	return s.tables[t]
}
