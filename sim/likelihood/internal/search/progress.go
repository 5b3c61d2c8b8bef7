package search

// A Verdict says how a search ended.
type Verdict int

const (
	running Verdict = iota
	Converged
	// Folded is a top at which a parameter has no information, and so no standard error.
	Folded
	// Infinite is an estimate that runs off without end.
	Infinite
	// Plateau is one that leaps to where a parameter has no more effect, as l does in
	// sqrt(se^2 + exp(l)). It is infinite too, unless another start finds a top that it leapt over.
	Plateau
	// Edge is one that runs into the edge of the law's domain.
	Edge
	// Singular is a top along which the data do not tell the parameters apart.
	Singular
	NotConverged
	// NoStart says that the model holds at none of the starts.
	NoStart
)

// An Outcome is a Verdict, with what it is about.
type Outcome struct {
	Verdict
	// Index is that of one of the law's margins for an Edge, and else of a parameter, or −1.
	Index int
}

// Found reports whether the search ended at an estimate.
func (o Outcome) Found() bool { return o.Verdict == Converged || o.Verdict == Folded }

const (
	maxSteps    = 300
	maxHalvings = 80

	// The decrement gᵀVg is the squared distance to the root, in standard errors.
	// It is precise at the end of a search, and small wherever the slope has gone.
	precise = 1e-18
	small   = 1e-8
	// A standard error that changes by 5% in a step is not steady.
	unsteady = 1.05 * 1.05
	// So many steps in a row make a trend.
	trend = 5
)

// progress tells a search that converges from one that only seems to. The decrement
// falls to 0 on the way to infinity too, but there the standard errors never settle.
type progress struct {
	tolerance float64
	// climbing says that the gradient is that of the log-likelihood.
	climbing bool
	// growing and shrinking count the latest steps in which a standard error did so,
	// and blocked those that the edge of the domain cut short.
	growing, shrinking, blocked int
	// flat counts the latest with a small decrement, and stalled those that did not better it.
	flat, stalled int
	best          float64
	// runaway is the parameter that leads the way, while a standard error grows.
	runaway int
}

// count adds one to a count of steps in a row, or ends it.
func count(steps *int, goesOn bool) {
	if goesOn {
		*steps++
	} else {
		*steps = 0
	}
}

// judge takes note of a step.
func (p *progress) judge(from, to *point, blocked bool) Outcome {
	if to.singular >= 0 && from.singular < 0 && p.growing >= trend-1 && from.decrement < 0.01 {
		return Outcome{Infinite, p.runaway} // rounding ends the way there early
	}
	c := changeOf(from, to)
	count(&p.growing, c.most > unsteady)
	if p.growing > 1 {
		p.runaway = fastest(from, to)
	}
	count(&p.shrinking, c.least < 1/unsteady)
	count(&p.blocked, blocked)
	count(&p.flat, to.decrement < small)
	count(&p.stalled, p.flat > 1 && to.decrement >= p.best)
	if p.stalled == 0 {
		p.best = to.decrement
	}
	steady := p.growing == 0 && p.shrinking == 0 && !blocked
	switch {
	case min(p.flat, p.growing) >= trend:
		return Outcome{Infinite, p.runaway}
	case min(p.flat, max(p.shrinking, p.blocked)) >= trend || p.blocked >= 6*trend && !(p.climbing && gains(from, to)):
		return Outcome{Edge, -1}
	case !steady || to.decrement >= p.tolerance && p.stalled < trend:
		return Outcome{running, -1}
	case to.singular >= 0:
		return Outcome{Singular, to.singular}
	}
	return Outcome{Converged, -1}
}

// gains reports whether a step raised the log-likelihood by more than a trifle. An edge also
// cuts short the steps along a bent ridge, such as that of s*mean^p, but those get on.
func gains(from, to *point) bool {
	var gain float64
	for j, g := range from.gradient {
		gain += float64(g * (to.theta[j] - from.theta[j]))
	}
	return gain > 1e-3
}

// giveUp judges a search that can go no further than a point.
func (p *progress) giveUp(at *point, blocked bool) Outcome {
	switch {
	case p.growing >= trend && at.decrement < 0.01:
		return Outcome{Infinite, p.runaway}
	case blocked && p.blocked > 0:
		return Outcome{Edge, -1}
	}
	return Outcome{NotConverged, -1}
}
