package result

import "github.com/mlesim/mlesim/sim/fit"

// A FitTask asks for a curve to be fitted to real data.
type FitTask struct {
	// Data holds the observations, the curve and the level of the intervals.
	Data fit.Data
	// XNames names Data's X and then its MoreX, and YName its Y. The defaults
	// are a formula's variables, else x or x1, x2, ..., and y.
	XNames []string
	YName  string
	// Dropped counts the rows that were left out of Data, for the report.
	Dropped int
	// Origin, if set, is for the report too.
	Origin *Origin
	// Estimator names a built-in estimator. The default is unbiased.
	Estimator string
	// SE may choose sandwich standard errors for least squares.
	SE fit.SEType

	// Trials, unless it is 0, is the number of data sets to draw from the fit and
	// refit. Seed and Alpha are those of that [Study].
	Trials int64
	Seed   uint64
	Alpha  float64
}

// An Origin says which part of a file held a fit's data, and how its times became numbers.
type Origin struct {
	File string `json:"file"`
	// FirstLine and LastLine count from 1, and take in the header.
	FirstLine int    `json:"first_line"`
	LastLine  int    `json:"last_line"`
	Units     []Unit `json:"units,omitempty"`
}

// A Unit is that of a column of times or dates, such as "days since 2024-03-01".
type Unit struct {
	Column string `json:"column"`
	Unit   string `json:"unit"`
}

// A CurveFit is the part of a Result that Fit fills in.
type CurveFit struct {
	// Model is the fitted curve, as a formula in XNames and w0, w1, ...
	Model  string   `json:"model"`
	XNames []string `json:"x_names"`
	YName  string   `json:"y_name"`
	// Terms names what each coefficient of a linear model multiplies, and Start
	// holds the starting values for any other.
	Terms     []string   `json:"terms,omitempty"`
	Start     []float64  `json:"start,omitempty"`
	Estimator string     `json:"estimator"`
	SEType    fit.SEType `json:"se_type"`

	N       int     `json:"n"`
	Dropped int     `json:"dropped"`
	Origin  *Origin `json:"origin,omitempty"`
	// DF is N less the number of coefficients that the data can tell apart.
	DF int `json:"df"`

	W  []float64 `json:"w"`
	SE []Number  `json:"se"`
	// Lower and Upper are intervals for W at the given Level. Interval is "t",
	// with DF degrees of freedom, or "z".
	Lower    []Number `json:"lower"`
	Upper    []Number `json:"upper"`
	Level    float64  `json:"level"`
	Interval string   `json:"interval"`

	RSS float64 `json:"rss"`
	// BetaMLE is RSS/N for least squares, and otherwise the variance of the fitted
	// noise. BetaUnbiased is RSS/DF, for least squares only.
	BetaMLE      Number `json:"beta_mle"`
	BetaUnbiased Number `json:"beta_unbiased"`
	// Noise is the law that the likelihood assumes: "normal", "laplace" or "t".
	// The last two have a Scale, and t has Nu, which is undefined when infinite.
	Noise string   `json:"noise"`
	Scale *float64 `json:"scale,omitempty"`
	Nu    *Number  `json:"nu,omitempty"`
	// AIC and BIC count the noise's parameters as well as the coefficients.
	LogLik Number `json:"loglik"`
	AIC    Number `json:"aic"`
	BIC    Number `json:"bic"`

	// Condition and Inflation are as in [fit.Analysis], and undefined when infinite.
	Condition Number   `json:"condition"`
	Inflation []Number `json:"inflation"`

	// Contradicted is the first assumption that a test of the residuals rejects.
	// That there is none does not show that they all hold.
	Contradicted Assumption `json:"contradicted,omitempty"`

	// Simulation is the study that took this fit as the truth, if one was asked for.
	Simulation *Result    `json:"simulation,omitempty"`
	Picture    FitPicture `json:"picture"`
}

// An Assumption is something that a fit's intervals, and its simulation, take for granted.
type Assumption string

// The assumptions, in the order in which they are tested.
const (
	RightCurve       Assumption = "right_curve"
	EvenVariance     Assumption = "even_variance"
	IndependentNoise Assumption = "independent_noise"
	NormalTails      Assumption = "normal_tails"
)

// A FitPicture holds what the plots of a fit need, in a size that does not grow
// with the data.
type FitPicture struct {
	// X, Y and Residuals hold the observations or, if there are too many, a
	// sample that keeps the largest residuals. X is the first predictor.
	X         []float64 `json:"x"`
	Y         []float64 `json:"y"`
	Residuals []float64 `json:"residuals"`
	// Curve is the fit at the points Grid, and Lower and Upper its pointwise
	// confidence band. They are empty when there are several predictors.
	Grid  []float64 `json:"grid,omitempty"`
	Curve []Number  `json:"curve,omitempty"`
	Lower []Number  `json:"lower,omitempty"`
	Upper []Number  `json:"upper,omitempty"`
	// LogX says that x spans decades, and that Grid is even in log x.
	LogX bool `json:"log_x,omitempty"`
}
