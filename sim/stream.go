package sim

import (
	"encoding/binary"

	//lint:ignore SA1019 the stream under distuv's draws is fixed to this generator, which no Go release can change
	"golang.org/x/exp/rand"

	"github.com/mlesim/mlesim/sim/internal/kernel"
)

// A stream feeds distuv, and starts afresh for every trial.
type stream struct{ rand.PCGSource }

// start sets all 128 bits of state. PCGSource.Seed would set only 64.
func (s *stream) start(key kernel.Key, trial int64) *rand.PCGSource {
	hi, lo := key.Seed(trial)
	var state [16]byte
	binary.BigEndian.PutUint64(state[:8], hi)
	binary.BigEndian.PutUint64(state[8:], lo)
	_ = s.UnmarshalBinary(state[:]) // fails only on fewer than 16 bytes
	return &s.PCGSource
}
