package suggest_test

import (
	"fmt"

	"github.com/mlesim/mlesim/sim/suggest"
)

func ExampleNearest() {
	fmt.Println(suggest.Nearest("trails", []string{"seed", "trials", "workers"}))
	// Output: trials true
}

func ExampleUnknown() {
	designs := []string{"even", "uniform"}
	fmt.Println(suggest.Unknown("design", "evne", designs))
	fmt.Println(suggest.Unknown("design", "spiral", designs))
	// Output:
	// unknown design "evne"; did you mean "even"?
	// unknown design "spiral"; choose from even, uniform
}
