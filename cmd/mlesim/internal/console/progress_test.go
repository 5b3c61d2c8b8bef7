package console

import (
	"strings"
	"testing"
	"time"

	"github.com/mlesim/mlesim/sim/schedule"
)

func TestProgressShowsOnlyAfterASecond(t *testing.T) {
	var screen strings.Builder
	p := progress{out: &screen}
	at := schedule.Progress{Done: 25_000_000, Total: 100_000_000, Fraction: 0.25}
	p.show(at, 900*time.Millisecond)
	if screen.Len() > 0 {
		t.Errorf("a short run shows %q", screen.String())
	}
	p.show(at, 2*time.Second)
	if !strings.Contains(screen.String(), "25%") || !strings.Contains(screen.String(), "12.5M trials/s, 6s left") {
		t.Errorf("a long run shows %q", screen.String())
	}
}
