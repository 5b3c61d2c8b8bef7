package main

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// Rows are printed as their races end, so the columns are not padded.
const tableHead = "| race | mlesim, ns a trial | rivals, ns a trial | speed over the fastest | target |\n|---|--:|---|--:|---|\n"

func tableRow(r race, timings []timing) string {
	ours, fastest := timings[0].nanoseconds, math.Inf(1)
	var rivals []string
	for _, t := range timings[1:] {
		rivals, fastest = append(rivals, t.name+" "+rounded(t.nanoseconds)), min(fastest, t.nanoseconds)
	}
	if len(rivals) == 0 {
		return fmt.Sprintf("| %s | %s | none installed | | |\n", r.title, rounded(ours))
	}
	speed, target := fastest/ours, ""
	if r.target > 0 {
		target = fmt.Sprintf("%g×, met", r.target)
	}
	if speed < r.target {
		target = fmt.Sprintf("%g×, **missed**", r.target)
	}
	return fmt.Sprintf("| %s | %s | %s | %.2f× | %s |\n", r.title, rounded(ours), strings.Join(rivals, ", "), speed, target)
}

func rounded(nanoseconds float64) string {
	if nanoseconds < 100 {
		return fmt.Sprintf("%.1f", nanoseconds)
	}
	return fmt.Sprintf("%.0f", nanoseconds)
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprint(d.Milliseconds(), " ms")
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}
