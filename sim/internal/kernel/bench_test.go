package kernel

import (
	"fmt"
	"testing"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

var workloads = []struct{ n, p int }{{20, 4}, {21, 4}, {200, 6}, {2000, 10}, {200, 13}}

// perTrial times a job that handles one batch, once for each workload.
func perTrial(b *testing.B, prepare func(b *testing.B, n, p, width int) func(first int64)) {
	for _, w := range workloads {
		b.Run(fmt.Sprintf("n=%d/p=%d", w.n, w.p), func(b *testing.B) {
			width := Width(w.n)
			job := prepare(b, w.n, w.p, width)
			for first := int64(0); b.Loop(); first += int64(width) {
				job(first)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*width), "ns/trial")
		})
	}
}

// BenchmarkNormals is the floor under the other two: the cost of drawing the noise alone.
func BenchmarkNormals(b *testing.B) {
	perTrial(b, func(_ *testing.B, n, _, width int) func(int64) {
		key, streams, z := NewKey(1, n, "normal"), NewStreams(width), vec.Make(n*width)
		return func(first int64) { streams.Normals(key, first, z) }
	})
}

func BenchmarkFixed(b *testing.B) {
	perTrial(b, func(b *testing.B, n, p, width int) func(int64) {
		key, streams, z := NewKey(1, n, "normal"), NewStreams(width), vec.Make(n*width)
		f, out := NewFixed(newBasis(b, evenPoints(n, 0, 1), p), make([]float64, n), 0.3), newColumns(p, width)
		var s Scratch
		return func(first int64) {
			streams.Normals(key, first, z)
			f.Fit(z, &s, out, 0)
		}
	})
}

func BenchmarkRedrawn(b *testing.B) {
	perTrial(b, func(_ *testing.B, n, p, width int) func(int64) {
		noise, design, streams := NewKey(1, n, "normal"), NewKey(1, n, "x"), NewStreams(width)
		x, y, w := vec.Make(n*width), vec.Make(n*width), evenPoints(p, 1, 2)
		r, out := NewRedrawn(n, p, width, 0, 1), newColumns(p, width)
		return func(first int64) {
			streams.Uniforms(design, first, 0, 1, x)
			streams.Normals(noise, first, y)
			Polynomial(w, 0.3, x, y)
			r.Fit(x, y, out, 0)
		}
	})
}

func BenchmarkSums(b *testing.B) {
	v := vec.Make(1024)
	Normals(NewKey(1, 1, "normal"), 0, v)
	for b.Loop() {
		Central(v, 0.1)
		CountCovered(v, 0.1, 2, v, nil)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(v)), "ns/value")
}
