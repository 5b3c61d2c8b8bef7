package claims

// A claim is a statement and the experiment that tests it. Each has a file of
// its own, a line in the catalogue and a section in docs/claims.md.
type claim struct {
	name, statement, formula string
	// gather runs the experiment and adds its rows to the lab. It returns the
	// evidence in a sentence, which quotes figures and draws no conclusion, so
	// that it stays true when the claim fails.
	gather func(*lab) (evidence string, err error)
}

// catalogue lists the claims in the order in which they build on each other.
var catalogue = []claim{
	// Curve fitting.
	logLikelihood,
	mleIsLeastSquares,
	wIgnoresBeta,
	betaMLE,
	precisionForm,
	betaBias,
	betaUnbiased,
	betaMSE,
	rssChiSquared,
	wSpread,
	coverage,
	overfitting,
	otherNoise,
	enginesAgree,
	independentTrials,

	// Any likelihood.
	cramerRao,
	coxSnell,
	firth,
	neymanScott,

	// Sequences.
	chainRule,
	finiteContext,
	segmentMemory,
	maskedIndependence,
	orderSampling,
	positions,
	sequenceOverfitting,
}
