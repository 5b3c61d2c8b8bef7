package kernel

import "testing"

// A million seeds from a hash would hold over 200 repeats.
func TestSmallSeedsNeverRepeat(t *testing.T) {
	key, seen := NewKey(1, 0, "program"), map[int32]bool{}
	for trial := range int64(1 << 20) {
		seed := key.SmallSeed(trial)
		if seed < 0 || seen[seed] {
			t.Fatalf("trial %d has the seed %d", trial, seed)
		}
		seen[seed] = true
	}
}
