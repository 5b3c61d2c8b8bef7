package plotdata

import (
	"math"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
)

const (
	// ZipTrials is the number of leading trials whose intervals a zip plot shows.
	ZipTrials = 200
	// maxZips is as many sets of intervals as the picture of a source holds.
	maxZips = 12
	// SourceNumbers bounds those in the picture of a source.
	SourceNumbers = 2 * ZipTrials * maxZips
)

// HasZip reports whether scenario i of a study of so many sources has a picture.
// The first and the last are most often the two extremes of a grid.
func HasZip(i, sources int) bool { return i == 0 || i == sources-1 }

// OfSource returns the intervals of the first targets, each with all its estimators
// if there is room. A truth that varies by trial has no place on a zip plot.
func OfSource(cells []*rows.Cell) result.Picture {
	var targets []string
	byTarget := map[string][]*rows.Cell{}
	for _, c := range cells {
		if c.Own || c.Intervals == 0 || math.IsNaN(c.Truth) {
			continue
		}
		if byTarget[c.Target] == nil {
			targets = append(targets, c.Target)
		}
		byTarget[c.Target] = append(byTarget[c.Target], c)
	}
	p := result.Picture{Scenario: cells[0].Scenario}
	for _, target := range targets {
		rivals := byTarget[target]
		rivals = rivals[:min(len(rivals), maxZips)]
		if len(p.Intervals)+len(rivals) > maxZips {
			break
		}
		for _, c := range rivals {
			p.Intervals = appendSome(p.Intervals, intervals(c))
		}
	}
	return p
}
