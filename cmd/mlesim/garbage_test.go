package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
)

func gcPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOnlyOneCollectionIsPostponed(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(30))
	postponeCollection()
	if got := gcPercent(); got != 30 {
		t.Errorf("a setting of 30 became %d", got)
	}
	debug.SetGCPercent(100)
	postponeCollection()
	for range 1000 { // cleanups run in a goroutine of their own
		runtime.GC()
		if gcPercent() == 100 {
			return
		}
	}
	t.Errorf("the setting stays at %d", gcPercent())
}
