package result_test

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments/result"
)

// Two tests share an alpha of 0.05, so a row fails at a p-value of 0.025 or less.
func ExampleResult_Judge() {
	scenario := result.Label{result.NumberSetting("n", 20)}
	bias := result.NewRow(scenario, "mine", "b", result.Bias)
	bias.PValue = 0.04
	coverage := result.NewRow(scenario, "mine", "b", result.Coverage)
	coverage.PValue = 0.001

	r := result.Result{Study: result.Study{Alpha: 0.05}, Rows: []result.Row{bias, coverage}}
	r.Judge()
	for _, row := range r.Rows {
		fmt.Println(row.Scenario, row.Measure, row.Verdict)
	}
	fmt.Println("in all:", r.Verdict)
	// Output:
	// n=20 bias pass
	// n=20 coverage fail
	// in all: fail
}
