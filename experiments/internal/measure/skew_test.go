package measure

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/sim/tally"
)

func TestSkewOfSquaresIsThatOfTheSquares(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, centre := range []float64{0, 1, 30} {
		var parts [2]tally.SixMoments
		squares := make([]float64, 500)
		for i := range squares {
			v := random.ExpFloat64() + float64(i%2)
			parts[i%2].Add(v)
			squares[i] = (v - centre) * (v - centre)
		}
		s := SkewOfSquares(parts[0].Merge(parts[1]), centre)
		want := stat.Moment(3, squares, nil) / math.Pow(stat.Moment(2, squares, nil), 1.5)
		if got := s.Right - s.Left; !(math.Abs(got-want) < 1e-9) {
			t.Errorf("about %g the skewness is %g, want %g", centre, got, want)
		}
	}
}
