package result

// The measures of `mlesim test` beyond those of a study.
const (
	// Mismatches is the share of replies that differ from the built-in fit.
	Mismatches Measure = "mismatches"
	// Violations is the share of data sets that break an exact property.
	Violations Measure = "violations"
)

// A TestReport is what package estimatortest found, beyond its rows.
type TestReport struct {
	// Subject names the estimator. Command is its program, if it is one.
	Subject string   `json:"subject"`
	Command []string `json:"command,omitempty"`

	Expect      string  `json:"expect"`
	MinDigits   float64 `json:"min_digits"`
	Strict      bool    `json:"strict"`
	MaxFailures float64 `json:"max_failures"`
	// With lists what the requests had beyond a polynomial: matrix, weights and predict.
	// SEType is empty for classical standard errors, and Degrees for a battery of all.
	With    []string `json:"with,omitempty"`
	SEType  string   `json:"se_type,omitempty"`
	Degrees []int    `json:"degrees,omitempty"`
	// Model is set if the test was of a model of the user's own.
	Model string `json:"model,omitempty"`

	// Requests counts the data sets that were fitted.
	Requests int64       `json:"requests"`
	Checks   []TestCheck `json:"checks"`
	Cases    []TestCase  `json:"cases"`
	// Unsent names the optional parts that no reply held, and so no check covers.
	Unsent []string `json:"unsent,omitempty"`
	// Findings says what is wrong, causes before their effects.
	Findings []string `json:"findings,omitempty"`
	// Example shows the first finding, if a single request can.
	Example *TestExample `json:"example,omitempty"`
}

// A TestCheck sums up one kind of check over all cases.
type TestCheck struct {
	// Layer is 1 for agreement with the built-in fit, 2 for exact properties
	// and 3 for statistics.
	Layer int    `json:"layer"`
	Name  string `json:"name"`
	// Made counts the replies, data sets or statistical tests that it judged.
	Made    int64   `json:"made"`
	Wrong   int64   `json:"wrong"`
	Verdict Verdict `json:"verdict"`
	Note    string  `json:"note,omitempty"`
}

// A TestCase sums up all the replies for one scenario.
type TestCase struct {
	Name     string `json:"name"`
	Scenario Label  `json:"scenario"`
	Requests int64  `json:"requests"`
	// Wrong counts the replies that differ from the built-in fit, and Failed
	// those that hold no estimate.
	Wrong  int64 `json:"wrong"`
	Failed int64 `json:"failed"`
	// Refused counts those of Failed that are no fault, since their data are degenerate.
	Refused int64 `json:"refused,omitempty"`
	// Condition is the largest condition number of X.
	Condition      Number `json:"condition"`
	IllConditioned bool   `json:"ill_conditioned"`
	// Digits is the worst agreement with the built-in fit: of w, or under a
	// likelihood other than the normal one, of the objective. For a Model it counts
	// the decimal places of the log-likelihood.
	Digits  Number  `json:"digits"`
	Verdict Verdict `json:"verdict"`
}

// A TestExample is a small request that the estimator gets wrong, in the lines
// of the estimator protocol.
type TestExample struct {
	// Requests ends with the one that goes wrong. Any before it set the stage.
	Requests []string `json:"requests"`
	Expected string   `json:"expected"`
	Got      string   `json:"got"`
	// Repeats says that it went wrong again in a fresh start.
	Repeats bool `json:"repeats"`
}
