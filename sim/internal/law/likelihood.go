package law

// A Likelihood is what it takes to fit a law. Its parts are formulas in y and the
// law's arguments. These may also call digamma, trigamma and tetragamma, and name
// tiny, which is 1e-290 and keeps the information of a chance that has underflowed
// finite. In them an exact 0 beats an infinity, so that 0*log(0) is 0.
type Likelihood struct {
	// Given counts the leading arguments that are never fitted.
	Given int
	// Support holds the values that y can take. Ceiling, if set, names an argument
	// that y cannot exceed.
	Support Domain
	Ceiling string
	// Let defines further names, in lines such as "z = (y - mean)/sd".
	Let string

	LogDensity, Mean, Variance string
	// Location, if set, has the first argument that is fitted as its mean, so least
	// squares can find that a start.
	Location string
	Margins  []Margin
	// Separates says that an infinite estimate is known as separation.
	Separates bool

	// Derivatives are taken in the arguments that can be fitted.
	Derivatives
	// Canonical takes their place where the one such argument is Link(η), and is
	// taken in η. That is faster, and shows that the log-likelihood is concave.
	Link      string
	Canonical Derivatives

	// Functions are further ones that the formulas call.
	Functions []Function
}

// A Margin is a formula that is 0 or more wherever the search may go. An estimate
// that would lie where it is 0 does not exist.
type Margin struct {
	Formula string
	// Edge says what holds there, as in "sd is 0".
	Edge string
}

// zero is the margin of an argument that cannot be negative.
func zero(argument string) Margin { return Margin{argument, argument + " is 0"} }

// Derivatives are those of the log density l. A symmetric matrix is listed as
// (11, 12, 22), or as its one entry.
type Derivatives struct {
	// Score is u = l′.
	Score []string
	// Observed is −l″. It is nil where that does not depend on y.
	Observed []string
	// Information is k = E[uuᵀ].
	Information []string
	// Adjustment has, for each argument c, the matrix E[uuᵀu_c] + E[l″u_c].
	Adjustment [][]string
}

// A Function takes two arguments.
type Function struct {
	Name  string
	Value func(a, b float64) float64
}

// Fitted lists the names of the laws that can be fitted.
func Fitted() (names []string) {
	for _, l := range All {
		if l.Likelihood != nil {
			names = append(names, l.Name)
		}
	}
	return names
}
