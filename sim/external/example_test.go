package external_test

import (
	"fmt"

	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

// These are the lines that a [external.Program] exchanges with its command, to fit
// a straight line to three points.
func ExampleAppendRequest() {
	data := fit.Data{X: []float64{0, 1, 2}, Y: []float64{1, 0, 2}, Degree: 1, Level: 0.95}
	fmt.Printf("-> %s\n", external.AppendRequest(nil, 0, data))
	fmt.Printf("<- %s\n", external.AppendReply(nil, 0, fit.Estimate{W: []float64{0.5, 0.5}, Beta: new(0.5)}))
	// Output:
	// -> {"id":0,"degree":1,"level":0.95,"x":[0.0,1.0,2.0],"y":[1.0,0.0,2.0]}
	// <- {"id":0,"w":[0.5,0.5],"beta":0.5}
}
