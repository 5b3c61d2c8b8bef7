package kernel

// SmallSeed returns a seed below 2³¹ for another language's generator. It is a keyed
// permutation of the trial's number, so no two of the first 2³¹ trials share one, as
// two in 50,000 would if it were a hash. Results rest on it, so it is frozen.
func (k Key) SmallSeed(trial int64) int32 {
	const mask = 1<<31 - 1
	x := uint64(trial)
	for _, word := range [...]uint64{k.a, k.b, k.c} {
		x = (x + word) * gamma & mask // gamma is odd, so this can be undone
		x ^= x >> 15
	}
	return int32(x)
}
