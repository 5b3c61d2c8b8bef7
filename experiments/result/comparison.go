package result

// A Comparison is the part of a Result that Compare fills in.
type Comparison struct {
	Old ComparedResult `json:"old"`
	New ComparedResult `json:"new"`
	// Changes has one entry for each row, in the same order.
	Changes []Change `json:"changes"`
}

// A ComparedResult describes one side of a Comparison.
type ComparedResult struct {
	// Name is for the caller to set: a file's, say.
	Name    string  `json:"name"`
	Kind    string  `json:"kind"`
	Seed    uint64  `json:"seed"`
	Trials  int64   `json:"trials"`
	Engine  string  `json:"engine"`
	Version string  `json:"version"`
	Verdict Verdict `json:"verdict"`
}

// A Change says what became of one row.
type Change struct {
	Status ChangeStatus `json:"status"`
	// Exact says that the figure was held to rounding, not to Monte Carlo error.
	Exact bool `json:"exact"`
	// Difference is the new value less the old, and MCSE the Monte Carlo error
	// that it was judged by.
	Difference Number `json:"difference"`
	MCSE       Number `json:"mcse"`
	OldMCSE    Number `json:"old_mcse"`
}

// A ChangeStatus is the kind of a Change. Moved and Lost fail.
type ChangeStatus string

// The kinds of Change.
const (
	Unmoved  ChangeStatus = "unmoved"
	Moved    ChangeStatus = "moved"
	Lost     ChangeStatus = "lost"     // the row, or its value, is in the old result only
	Added    ChangeStatus = "added"    // it is in the new one only
	Unjudged ChangeStatus = "unjudged" // it is undefined in both, or has no Monte Carlo error
)
