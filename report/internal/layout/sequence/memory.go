package sequence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

func isSegmented(l loss) bool { return l.Segment != 0 }

// memories lists the memories of the segmented losses, from the shortest.
func memories(losses []loss) (all []int) {
	for _, l := range query.Where(losses, isSegmented) {
		all = append(all, l.Memory)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// memoryFinding says what memory leaves of each floor, if the study has few enough to tell of.
func memoryFinding(losses []loss) string {
	remembering := query.Where(losses, func(l loss) bool { return l.Memory > 0 && l.hasSoundFloor() })
	slices.SortStableFunc(remembering, func(a, b loss) int { return cmp.Compare(a.Memory, b.Memory) })
	reading := func(l loss) string {
		return fmt.Sprintf("On %s in segments of %d, the %s learner's floor", l.Source, l.Segment, l.Learner)
	}
	groups := query.GroupBy(remembering, reading)
	if len(groups) > 3 {
		return ""
	}
	var sentences []string
	for _, group := range groups {
		var floors []string
		for _, l := range group {
			floors = phrase.AppendNew(floors, fmt.Sprintf("%s with memory %d", doc.Number(l.floor.Theory), l.Memory))
			if l.floor.Theory == 0 {
				break // and so it is with any longer memory
			}
		}
		sentences = append(sentences, reading(group[0])+" is "+phrase.List(floors)+".")
	}
	return strings.Join(sentences, " ")
}

func segmentMethod(losses []loss) string {
	if !slices.ContainsFunc(losses, isSegmented) {
		return ""
	}
	text := " In segments, a prediction sees its own segment so far, and the memory's positions before it."
	if hasNetwork(query.Where(losses, isSegmented)) {
		text += " The network remembers each layer's input there, with no gradient through it, as in Transformer-XL; " +
			"its floor is that of all the tokens that can reach a prediction through its layers."
	}
	return text
}
