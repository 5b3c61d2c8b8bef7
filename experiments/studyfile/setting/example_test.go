package setting_test

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments/studyfile/setting"
)

func Example() {
	var sizes []int
	keys := setting.Keys{{Name: "n", Value: setting.List(&sizes, setting.WholeFrom(1))}}

	set := keys.Find("n").Value.Set
	fmt.Println(set("20, 1e3"), sizes)
	fmt.Println(set("2.5"))
	// Output:
	// <nil> [20 1000]
	// "2.5" is not a whole number: write one like 20, 10_000 or 1e6
}
