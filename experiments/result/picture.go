package result

// A Picture holds what the plots of one scenario need, in a size that does not
// grow with the trials. It is made from the leading trials alone, so it is the
// same for any split of the work. Of estimators that share a fit of w, the
// first stands for all, except in Intervals.
type Picture struct {
	Scenario   Label       `json:"scenario"`
	Histograms []Histogram `json:"histograms,omitempty"`
	Curves     *Curves     `json:"curves,omitempty"`
	// Intervals and Running are kept for a study's first scenario only, as are
	// the histograms of coefficients. A study of sources has Intervals alone, for
	// its first scenario and its last.
	Intervals []Intervals   `json:"intervals,omitempty"`
	Running   []RunningBias `json:"running,omitempty"`
}

// Intervals holds one estimator's confidence intervals in the leading trials,
// in order of how far the truth lies from their middle, for their width.
type Intervals struct {
	Estimator string   `json:"estimator"`
	Target    string   `json:"target"`
	Lower     []Number `json:"lower"`
	Upper     []Number `json:"upper"`
}

// A RunningBias is the bias, with its Monte Carlo error, after each number of Trials.
type RunningBias struct {
	Estimator string   `json:"estimator"`
	Target    string   `json:"target"`
	Trials    []Number `json:"trials"`
	Bias      []Number `json:"bias"`
	MCSE      []Number `json:"mcse"`
}

// A Histogram counts one estimator's estimates of one target in equal bins
// from From to To. The range leaves out far outliers, which would flatten it.
type Histogram struct {
	Estimator string  `json:"estimator"`
	Target    string  `json:"target"`
	From      float64 `json:"from"`
	To        float64 `json:"to"`
	Counts    []int64 `json:"counts"`
	// Total counts the estimates, those outside the range included.
	Total int64 `json:"total"`
	// Theory holds the probability of each bin, if there is theory: χ² for β,
	// and normal for a coefficient.
	Theory []Number `json:"theory,omitempty"`
	// Approximate says that the true law is only near that of Theory.
	Approximate bool `json:"approximate,omitempty"`
}

// Curves shows how the fitted curve varies from trial to trial.
type Curves struct {
	// Truth, Lower, Upper and the curves of each fan are values at the points Grid.
	Grid  []Number `json:"grid"`
	Truth []Number `json:"truth"`
	// Theory puts the least-squares curve between Lower and Upper, at each
	// point, in the share Study.Level of the trials. Without theory they are empty.
	Lower []Number `json:"lower,omitempty"`
	Upper []Number `json:"upper,omitempty"`
	// X and Y are the data of trial 0, thinned if many. A huge n leaves them empty.
	X    []Number `json:"x,omitempty"`
	Y    []Number `json:"y,omitempty"`
	Fans []Fan    `json:"fans,omitempty"`
}

// A Fan holds the curves that one estimator fitted in the leading trials.
type Fan struct {
	Estimator string     `json:"estimator"`
	Curves    [][]Number `json:"curves"`
}
