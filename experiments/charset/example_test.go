package charset_test

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments/charset"
)

func ExampleDecode() {
	text, warning, _ := charset.Decode([]byte("t (\xb0C),r\xe9ponse\r\n1,2\r\n"), "")
	fmt.Printf("%q\n%s\n", text, warning)
	// Output:
	// "t (°C),réponse\n1,2\n"
	// it is not UTF-8, and was read as iso-8859-1
}
