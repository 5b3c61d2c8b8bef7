// Package explore looks for the best least-squares fit of a formula without a start.
//
// The coefficients that enter linearly are solved for. Values for the others are
// drawn so that each part of the formula has a useful size at the data, and a
// short descent follows the best of each batch of draws. The draws come from a
// fixed seed, so the same data always give the same answer.
package explore

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mlesim/mlesim/sim/fit/internal/trust"
	"github.com/mlesim/mlesim/sim/internal/tape"
)

const (
	// The draws are judged on at most fewRows rows, and the finalists on manyRows.
	fewRows, manyRows = 300, 5000
	finalists         = 4
	batchSize         = 20
	// A descent from a draw takes shortSteps steps, and one of a finalist longSteps.
	shortSteps, longSteps = 25, 400
	// maxWork bounds the time, as batches times rows times the cost of a row.
	maxWork = 1e7
	// alike is the relative difference within which two misfits are one.
	alike = 1e-6
)

// A Problem asks for the coefficients that bring a Program closest to Y.
type Problem struct {
	Program tape.Program
	X       [][]float64
	// Weights may be nil.
	Y, Weights []float64
	// Start holds NaN for each coefficient that is to be drawn. Lower and Upper may be infinite.
	Start, Lower, Upper []float64
}

// A Candidate is the end of a descent.
type Candidate struct {
	W []float64
	// Misfit is the length of the weighted residuals in the rows that were used.
	Misfit float64
	// arrived says that it is near a minimum, and not on the way to one or to infinity.
	arrived bool
}

// Search returns the best candidates that it found, in order. There are none if
// the formula was finite nowhere.
func Search(p Problem) []Candidate {
	few := newProjection(p.Sample(fewRows))
	many, found := few, few.gather()
	if len(p.Y) > fewRows {
		many = newProjection(p.Sample(manyRows))
	}
	var best []Candidate
	for _, c := range found {
		if len(best) == 0 || c.Misfit < 1.5*found[0].Misfit+few.rounding { // a longer descent seldom gains more
			best = many.rank(best, many.descend(c.W, longSteps))
		}
	}
	for i := range best {
		best[i] = many.tidy(best[i])
	}
	return best
}

// Sample returns the problem on at most so many rows, from all over the data.
func (p Problem) Sample(rows int) Problem {
	n := len(p.Y)
	rows = max(rows, 10*len(p.Start))
	if n <= rows {
		return p
	}
	pick := func(column []float64) (picked []float64) {
		for k := 0; k < rows && column != nil; k++ {
			// Offsets by the golden ratio cannot fall in with a period of the rows.
			_, offset := math.Modf(float64(k) * math.Phi)
			from, to := k*n/rows, (k+1)*n/rows
			picked = append(picked, column[from+int(offset*float64(to-from))])
		}
		return picked
	}
	p.X = slices.Clone(p.X)
	for k, column := range p.X {
		p.X[k] = pick(column)
	}
	p.Y, p.Weights = pick(p.Y), pick(p.Weights)
	return p
}

// gather descends from batch after batch, until that has long brought nothing better.
func (p *projection) gather() (best []Candidate) {
	open := slices.DeleteFunc(slices.Clone(p.searched), func(j int) bool { return !math.IsNaN(p.Start[j]) })
	if len(open) == 0 {
		return p.rank(nil, p.descend(p.Start, shortSteps))
	}
	random := rand.New(rand.NewPCG(1, 2))
	d := newDrawer(p, random)
	patience := 12 + 12*len(open)*min(len(open), 4)
	cost := len(p.Y) * (len(p.Program) + len(p.Start)*len(p.Start)/2)
	batches := min(4*patience, max(8, maxWork/cost))
	for batch, improved := 0, 0; batch < batches && batch < improved+patience; batch++ {
		kept := slices.Clone(p.Start)
		// Half the batches draw only a part of a good fit anew, such as one peak of several.
		if batch%2 == 1 && len(best) > 0 && len(open) > 1 {
			copy(kept, best[random.IntN(min(2, len(best)))].W)
			first := random.IntN(len(open))
			for k := range 1 + random.IntN(min(2, len(open)-1)) {
				kept[open[(first+k)%len(open)]] = math.NaN()
			}
		}
		c := p.descend(p.bestDraw(d, kept), shortSteps)
		if len(best) == 0 || c.Misfit < best[0].Misfit*(1-1e-3)-p.rounding {
			improved = batch
		}
		best = p.rank(best, c)
	}
	return best
}

func (p *projection) bestDraw(d *drawer, kept []float64) []float64 {
	best := Candidate{W: slices.Clone(kept), Misfit: math.Inf(1)}
	for range batchSize {
		if misfit := p.misfit(d.draw(kept)); misfit < best.Misfit {
			best.Misfit = misfit
			copy(best.W, p.w)
		}
	}
	return best.W
}

func (p *projection) descend(from []float64, steps int) Candidate {
	w := slices.Clone(from)
	arrived := true
	if len(p.searched) > 0 {
		problem := trust.Problem{Curve: p, Y: p.y, Lower: p.part(p.Lower), Upper: p.part(p.Upper)}
		var end []float64
		end, arrived = p.solver.Descend(problem, p.part(from), steps)
		for k, j := range p.searched {
			w[j] = end[k]
		}
	}
	c := p.candidate(w)
	c.arrived = arrived
	return c
}

func (p *projection) candidate(w []float64) Candidate {
	misfit := p.misfit(w)
	return Candidate{W: slices.Clone(p.w), Misfit: misfit}
}

// rank enters a candidate among the finalists. Of two that fit alike, the plainer one stays.
func (p *projection) rank(best []Candidate, c Candidate) []Candidate {
	if math.IsInf(c.Misfit, 1) {
		return best
	}
	for i, other := range best {
		if p.fitAlike(c, other) {
			if p.plainer(c, other) {
				best[i] = c
			}
			return best
		}
	}
	at := 0
	for at < len(best) && best[at].Misfit < c.Misfit {
		at++
	}
	best = slices.Insert(best, at, c)
	if len(best) <= finalists {
		return best
	}
	// The best that has arrived keeps a place, or points along one endless valley could take them all.
	if slices.IndexFunc(best, func(c Candidate) bool { return c.arrived }) == finalists {
		return slices.Delete(best, finalists-1, finalists)
	}
	return best[:finalists]
}

func (p *projection) fitAlike(a, b Candidate) bool {
	return math.Abs(a.Misfit-b.Misfit) <= alike*min(a.Misfit, b.Misfit)+p.rounding
}

// plainer prefers fewer negative coefficients, as for the width of a peak, and then
// smaller ones, as for a frequency that has aliases at evenly spaced x.
func (p *projection) plainer(a, b Candidate) bool {
	negatives, size := 0, 0.0
	for _, j := range p.searched {
		if a.W[j] < 0 {
			negatives++
		}
		if b.W[j] < 0 {
			negatives--
		}
		size += math.Log(math.Abs(a.W[j] / b.W[j]))
	}
	switch {
	case math.Abs(size) > 3: // a sign is not worth so much
		return size < 0
	case negatives != 0:
		return negatives < 0
	case math.Abs(size) > 0.01:
		return size < 0
	}
	return a.Misfit < b.Misfit
}

// tidy tries the changes that often leave a curve as it is: another sign, or another turn of an angle.
func (p *projection) tidy(c Candidate) Candidate {
	changes := []func(float64) float64{
		math.Abs,
		func(w float64) float64 { return w - 2*math.Pi*math.Floor(w/(2*math.Pi)) },
		func(w float64) float64 { return w - math.Pi*math.Floor(w/math.Pi) },
	}
	for _, j := range p.searched {
		for _, change := range changes {
			w := slices.Clone(c.W)
			w[j] = change(w[j])
			if !math.IsNaN(p.Start[j]) || w[j] == c.W[j] || w[j] < p.Lower[j] || w[j] > p.Upper[j] {
				continue
			}
			if other := p.candidate(w); math.Abs(other.Misfit-c.Misfit) <= 1e-11*c.Misfit+p.rounding {
				c = other
			}
		}
	}
	return c
}
