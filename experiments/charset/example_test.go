package charset_test

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments/charset"
)

func ExampleDecode() {
	text, warning := charset.Decode([]byte("dur\xe9e,Gr\xf6\xdfe\r\n1,2\r\n"))
	fmt.Printf("%q\n%s\n", text, warning)
	// Output:
	// "durée,Größe\n1,2\n"
	// it is not UTF-8, and was read as windows-1252
}
