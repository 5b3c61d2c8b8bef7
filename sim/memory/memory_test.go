package memory

import (
	"errors"
	"testing"
)

func TestReserve(t *testing.T) {
	if err := (Need{Bytes: small}).Reserve(); err != nil {
		t.Errorf("16 MiB were refused: %v", err)
	}
	const petabyte = 1e15
	need := Need{Bytes: petabyte}
	refusal, ok := errors.AsType[*Error](need.Reserve())
	if !ok || need.Fits() || refusal.Total < petabyte || refusal.Limit >= petabyte || refusal.source == "" {
		t.Errorf("a petabyte gave %+v", refusal)
	}
}

func TestErrorTellsTheNeedFromTheLimit(t *testing.T) {
	for _, c := range []struct {
		total, limit int64
		atLeast      bool
		want         string
	}{
		{1_536_000_001, 1_536_000_000, false, "about 1.54 GB of memory, and the limit is 1.53 GB"},
		{23_450_000_000_000, 512 << 20, true, "at least 23.5 TB of memory, and the limit is 536 MB"},
	} {
		need := Need{What: "it", Fix: "shrink it", AtLeast: c.atLeast}
		err := &Error{need: need, Total: c.total, Limit: c.limit, source: "the limit"}
		if want := "it needs " + c.want + ": shrink it, or allow it more memory"; err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}
