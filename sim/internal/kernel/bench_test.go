package kernel

import (
	"fmt"
	"testing"
)

var workloads = []struct{ n, p int }{{20, 4}, {21, 4}, {200, 6}, {2000, 10}, {200, 13}}

// perTrial times a job that handles Lanes trials, once for each workload.
func perTrial(b *testing.B, prepare func(b *testing.B, n, p int) func(first int64)) {
	for _, w := range workloads {
		b.Run(fmt.Sprintf("n=%d/p=%d", w.n, w.p), func(b *testing.B) {
			job := prepare(b, w.n, w.p)
			for first := int64(0); b.Loop(); first += Lanes {
				job(first)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*Lanes), "ns/trial")
		})
	}
}

// BenchmarkNormals is the floor under the other two: the cost of drawing the noise alone.
func BenchmarkNormals(b *testing.B) {
	perTrial(b, func(_ *testing.B, n, _ int) func(int64) {
		key, z := NewKey(1, n, "normal"), unshared(n*Lanes)
		return func(first int64) { Normals(key, first, z) }
	})
}

func BenchmarkFixed(b *testing.B) {
	perTrial(b, func(b *testing.B, n, p int) func(int64) {
		key, z, out := NewKey(1, n, "normal"), unshared(n*Lanes), newColumns(p, Lanes)
		f := NewFixed(newBasis(b, evenPoints(n, 0, 1), p), make([]float64, n), 0.3)
		var s Scratch
		return func(first int64) {
			Normals(key, first, z)
			f.Fit(z, &s, out, 0)
		}
	})
}

func BenchmarkRedrawn(b *testing.B) {
	perTrial(b, func(_ *testing.B, n, p int) func(int64) {
		noise, design := NewKey(1, n, "normal"), NewKey(1, n, "x")
		x, y, w := unshared(n*Lanes), unshared(n*Lanes), evenPoints(p, 1, 2)
		r, out := NewRedrawn(n, p, 0, 1), newColumns(p, Lanes)
		return func(first int64) {
			Uniforms(design, first, 0, 1, x)
			Normals(noise, first, y)
			Polynomial(w, 0.3, x, y)
			r.Fit(x, y, out, 0)
		}
	})
}

func BenchmarkSums(b *testing.B) {
	v := unshared(1024)
	Normals(NewKey(1, 1, "normal"), 0, v)
	for b.Loop() {
		Central(v, 0.1)
		CountCovered(v, 0.1, 2, v, nil)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(v)), "ns/value")
}
