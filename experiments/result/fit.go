package result

import (
	"errors"
	"slices"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/process"
)

// ErrTryFirth marks data that have no maximum likelihood estimate, but do have Firth's.
var ErrTryFirth = errors.New("the estimator firth does give an estimate")

// A FitTask asks for a curve to be fitted to real data.
type FitTask struct {
	// Data holds the observations, the curve and the level of the intervals. X is
	// nil for a model without one. Start may be empty, or hold NaN for some
	// coefficients, which are then searched for.
	Data fit.Data
	// Law, if not nil, is a model with a law, to be fitted in place of Data's curve.
	// Data's X and MoreX are the variables of its arguments, and Y its response.
	Law *model.Model
	// Targets are quantities to derive, as formulas in the coefficients.
	Targets []process.Definition
	// XNames names Data's X and then its MoreX, and YName its Y. The defaults
	// are a formula's variables, else x or x1, x2, ..., and y.
	XNames []string
	YName  string
	// Dropped counts the rows that were left out of Data, for the report.
	Dropped int
	// Origin, if set, is for the report too.
	Origin *Origin
	Selection
	// Lines, if given, holds each row's line in its file, for messages.
	Lines []int32
	// Group names the task among those of FitEach.
	Group string
	// Estimator names a built-in estimator. The default is unbiased, or mle for a
	// Law, which also takes firth.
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

// A Selection tells the report how the rows of a fit were chosen and weighted.
type Selection struct {
	// Where is the condition that the rows meet. Excluded counts those that did
	// not, or had a weight of 0.
	Where    string `json:"where,omitempty"`
	Excluded int    `json:"excluded,omitempty"`
	// WeightName is the column of the weights, or of the SDs if those are known.
	WeightName string `json:"weight_name,omitempty"`
}

// A CurveFit is the part of a Result that Fit fills in.
type CurveFit struct {
	// Model is the fitted curve or law, as a formula in XNames and Names.
	Model  string   `json:"model"`
	XNames []string `json:"x_names"`
	YName  string   `json:"y_name"`
	// Terms names what each coefficient of a linear model multiplies, and Start
	// holds the starting values for any other, if all were given.
	Terms []string  `json:"terms,omitempty"`
	Start []float64 `json:"start,omitempty"`
	// LowerBounds and UpperBounds are undefined where there is no bound, and
	// AtBound marks the estimates that lie on one.
	LowerBounds []Number   `json:"lower_bounds,omitempty"`
	UpperBounds []Number   `json:"upper_bounds,omitempty"`
	AtBound     []bool     `json:"at_bound,omitempty"`
	Estimator   string     `json:"estimator"`
	SEType      fit.SEType `json:"se_type"`
	// Clusters counts those in the column ClusterName, for cluster errors.
	Clusters    int    `json:"clusters,omitempty"`
	ClusterName string `json:"cluster_name,omitempty"`
	Weighted    bool   `json:"weighted,omitempty"`
	// NoIntercept marks a polynomial without one.
	NoIntercept bool `json:"no_intercept,omitempty"`
	// IsLaw says that Model is a law, which Noise names.
	IsLaw bool `json:"is_law,omitempty"`
	Selection

	N       int     `json:"n"`
	Dropped int     `json:"dropped"`
	Origin  *Origin `json:"origin,omitempty"`
	// DF is N less the number of coefficients that the data can tell apart.
	DF int `json:"df"`

	// Names is empty in older results. Use Name.
	Names []string  `json:"names,omitempty"`
	W     []float64 `json:"w"`
	SE    []Number  `json:"se"`
	// Lower and Upper are intervals for W at the given Level. Interval is "t",
	// with DF degrees of freedom or one less than Clusters, or "z".
	Lower    []Number `json:"lower"`
	Upper    []Number `json:"upper"`
	Level    float64  `json:"level"`
	Interval string   `json:"interval"`
	// PValues test each coefficient against 0, on both sides, by the law of the intervals.
	PValues []Number `json:"p_values,omitempty"`
	// Covariance is that of W, for least squares and for a law.
	Covariance [][]Number `json:"covariance,omitempty"`
	Derived    []Derived  `json:"derived,omitempty"`

	// RSS is weighted, if there are weights. With known SDs it is also Chi2.
	RSS  float64  `json:"rss"`
	Chi2 *float64 `json:"chi2,omitempty"`
	// R2 and AdjR2 are for least squares. They measure y from its weighted mean,
	// or from 0 for a polynomial without an intercept.
	R2    *Number `json:"r2,omitempty"`
	AdjR2 *Number `json:"adj_r2,omitempty"`
	// BetaMLE is RSS/N for least squares, and otherwise the variance of the fitted
	// noise. BetaUnbiased is RSS/DF, for least squares only.
	BetaMLE      Number `json:"beta_mle"`
	BetaUnbiased Number `json:"beta_unbiased"`
	// Noise is the law that the likelihood assumes: that of the Model, or "normal", "laplace" or "t".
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

	// RejectedAssumption is the first assumption that a test of the residuals rejects.
	// That there is none does not show that they all hold.
	RejectedAssumption Assumption `json:"rejected_assumption,omitempty"`

	// Simulation is the study that took this fit as the truth, if one was asked for.
	Simulation *Result    `json:"simulation,omitempty"`
	Picture    FitPicture `json:"picture"`
}

// Name returns that of the j-th coefficient.
func (c *CurveFit) Name(j int) string {
	if j < len(c.Names) {
		return c.Names[j]
	}
	return sim.Coefficient(j)
}

// NoiseVariance names the simulation's target that is the variance of the noise.
func (c *CurveFit) NoiseVariance() string {
	if slices.Contains(c.Names, sim.Beta) {
		return "noise_variance"
	}
	return sim.Beta
}

// IsNumbered reports whether the coefficients are w0, w1, ...
func (c *CurveFit) IsNumbered() bool {
	for j, name := range c.Names {
		if name != sim.Coefficient(j) {
			return false
		}
	}
	return true
}

// Fits returns the groups, or the lone fit as a group without a name.
func (r *Result) Fits() []GroupFit {
	if r.Fit != nil {
		return []GroupFit{{CurveFit: r.Fit}}
	}
	return r.Groups
}

// A GroupFit is one of several fits of the same model. In JSON the keys of the fit stand beside its own.
type GroupFit struct {
	Group string `json:"group"`
	// Error says why there is no CurveFit.
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	*CurveFit
}

// A Derived is a formula in the coefficients, with a standard error by the delta method.
type Derived struct {
	Name    string `json:"name"`
	Formula string `json:"formula"`
	Value   Number `json:"value"`
	SE      Number `json:"se"`
	Lower   Number `json:"lower"`
	Upper   Number `json:"upper"`
}

// An Assumption is something that a fit's intervals, and its simulation, take for granted.
type Assumption string

// The assumptions, in the order in which they are tested.
const (
	FunctionalForm   Assumption = "functional_form"
	ConstantVariance Assumption = "constant_variance"
	Independence     Assumption = "independence"
	Normality        Assumption = "normality"
	// Dispersion is the one that is tested for a law: that y varies no more than it allows.
	Dispersion Assumption = "dispersion"
)

// A FitPicture holds what the plots of a fit need, in a size that does not grow
// with the data.
type FitPicture struct {
	// X, Y and Residuals hold the observations or, if there are too many, a
	// sample that keeps the largest residuals. X is the first predictor.
	X         []float64 `json:"x"`
	Y         []float64 `json:"y"`
	Residuals []float64 `json:"residuals"`
	// SD holds each one's standard deviation, where those differ. With weights, it is in units of √β.
	SD []float64 `json:"sd,omitempty"`
	// Quantiles and LawQuantiles are those of y and of a fitted law without an x, at the same levels.
	Quantiles    []float64 `json:"quantiles,omitempty"`
	LawQuantiles []float64 `json:"law_quantiles,omitempty"`
	// Curve is the fit at the points Grid, and Lower and Upper its pointwise
	// confidence band. They are empty when there are several predictors.
	Grid  []float64 `json:"grid,omitempty"`
	Curve []Number  `json:"curve,omitempty"`
	Lower []Number  `json:"lower,omitempty"`
	Upper []Number  `json:"upper,omitempty"`
	// LogX says that x spans decades, and that Grid is even in log x.
	LogX bool `json:"log_x,omitempty"`
	// ShareBy names the column in X, for a binomial law whose count is in another.
	// All that is in units of y is then a share of that count, and there is a Curve.
	ShareBy string `json:"share_by,omitempty"`
}
