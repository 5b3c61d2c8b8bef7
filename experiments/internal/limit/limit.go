// Package limit holds the limits that every kind of study shares.
package limit

import "fmt"

const (
	// MinTrials is the fewest that give a Monte Carlo error.
	MinTrials    = 2
	MaxTrials    = 1e12
	MaxScenarios = 100_000
)

// CheckScenarios refuses too many. The count is a float, so that the size of a
// grid cannot overflow it.
func CheckScenarios(count float64) error {
	if count > MaxScenarios {
		return fmt.Errorf("%.0f scenarios are past the limit of 100,000: shorten a list or split the study", count)
	}
	return nil
}
