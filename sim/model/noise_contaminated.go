package model

import (
	"errors"
	"math"
	"math/rand/v2"
)

// contaminated is normal with SD usual, except for a share of the draws, which
// have SD odd.
type contaminated struct{ share, usual, odd float64 }

func newContaminated(parameters []float64) (law, error) {
	share, ratio := parameters[0], parameters[1]
	if share <= 0 || share >= 1 {
		return nil, errors.New("SHARE must lie between 0 and 1, as in contaminated:0.05:10")
	}
	if ratio < 1e-6 || ratio > 1e6 {
		return nil, errors.New("SDRATIO must be from 1e-6 to 1e6, as in contaminated:0.05:10")
	}
	usual := 1 / math.Sqrt(1-share+float64(share*ratio*ratio))
	return contaminated{share, usual, usual * ratio}, nil
}

func (c contaminated) draw(dst []float64, src rand.Source) {
	random := rand.New(src)
	for i := range dst {
		dst[i] = random.NormFloat64()
	}
	for i := range dst {
		if random.Float64() < c.share {
			dst[i] *= c.odd
		} else {
			dst[i] *= c.usual
		}
	}
}

func (c contaminated) moment(order int) float64 {
	k := float64(order)
	return normal{}.moment(order) * ((1-c.share)*math.Pow(c.usual, k) + c.share*math.Pow(c.odd, k))
}
