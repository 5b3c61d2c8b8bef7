package estimatortest

import (
	"context"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/property"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/subject"
)

// A family is a data set and its changed copies.
type family struct{ base *standard.Trial }

// A propertyScore is a property, and how often it held.
type propertyScore struct {
	property.Property
	score
}

// sendFamily sends a data set, and its changed copies.
func (s *session) sendFamily(ctx context.Context, c *testCase, base Request) {
	f := new(family)
	s.send(ctx, request{of: c, data: base, family: f})
	design, err := standard.DesignOf(base)
	for _, p := range s.properties {
		change := p.Apply(base, c.TrueW())
		if change == nil || err != nil || worsens(change.Request, design) {
			s.total--
			continue
		}
		s.send(ctx, request{of: c, data: change.Request, family: f, property: p, change: change})
	}
}

// worsens reports whether a change makes ill-conditioned data that the case did not ask for.
func worsens(changed Request, base *standard.Design) bool {
	d, err := standard.DesignOf(changed)
	return err != nil || d.IllConditioned() && d.Cond > 1.01*base.Cond
}

// checkProperty enters a reply that belongs to a family.
func (s *session) checkProperty(r request, t *standard.Trial) {
	usable := func(t *standard.Trial) bool { return t != nil && t.Failure == nil && !t.Local && !t.Lenient }
	if r.property == nil {
		r.family.base = t
	} else if base := r.family.base; usable(base) && usable(t) {
		r.property.add(!r.change.Holds(s.standard, base, t))
	}
}

// unchanged is the property that only Go code can break.
var unchanged = property.Property{
	Check: "the data are left as they were", Target: "unchanged",
	Broken: "your func overwrites the data that it is given, which its caller still needs; work on a copy",
}

// addUnchanged adds that property, if the subject is the user's Go code. To keep it is no pass in itself.
func (s *session) addUnchanged(othersJudged bool) {
	if f, ok := s.subject.(*subject.Function); ok && (f.Overwrites.Load() > 0 || f.Made.Load() > 0 && othersJudged) {
		s.properties = append(s.properties, &propertyScore{unchanged, score{f.Made.Load(), f.Overwrites.Load()}})
	}
}
