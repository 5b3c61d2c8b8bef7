package memory_test

import (
	"errors"
	"fmt"

	"github.com/mlesim/mlesim/sim/memory"
)

func ExampleNeed_Reserve() {
	for _, bytes := range []int64{1e6, 1e18} {
		err := memory.Need{Bytes: bytes, What: "the table", Fix: "use fewer rows"}.Reserve()
		_, refused := errors.AsType[*memory.Error](err)
		fmt.Printf("%.0e bytes are refused: %t\n", float64(bytes), refused)
	}
	// Output:
	// 1e+06 bytes are refused: false
	// 1e+18 bytes are refused: true
}
