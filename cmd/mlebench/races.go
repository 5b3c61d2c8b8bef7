package main

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/sys/cpu"
)

// A field holds the runners.
type field struct {
	mlesim, portable       mlesim
	julia, numba, numpy, r *peer
	// These are held to AVX2.
	narrowJulia, narrowNumba *peer

	simDesignLoop       *peer
	function, simDesign survivalSide
}

// groups names the sets of races, in the order in which they run.
var groups = []string{
	"main", "avx2", "portable", "noise", "fits", "logistic", firthGroup, "survival", "workers", "cliffs", "commands",
}

var workloadG = job{method: logistic, design: "normal", noise: "none", n: 100, w: []float64{-0.5, 1, 0.5}}

var workloads = []struct {
	title string
	job   job
}{
	{"S: n = 20, degree 3", polynomial(20, 3)},
	{"M: n = 200, degree 5", polynomial(200, 5)},
	{"L: n = 2000, degree 9", polynomial(2000, 9)},
	{"R: as S, x redrawn", polynomial(20, 3).redrawn()},
}

func (f field) races() []race {
	return slices.Concat(
		f.main(), f.avx2(), f.portablePath(), f.noise(), f.fits(), f.logistic(), f.survival(), f.workers(), f.cliffs(),
	)
}

func (f field) main() (races []race) {
	target := 1.5
	if cpu.X86.HasAVX512F {
		target = 1.8
	}
	for _, w := range workloads {
		n := w.job.n
		entries := []entry{{f.mlesim, 6e8 / n}, {f.julia, 2e8 / n}, {f.numba, 1e8 / n}, {f.numpy, 1e7 / n}}
		races = append(races, race{"main", w.title, w.job, entries, target})
	}
	return races
}

// avx2 estimates, on a processor with AVX-512, the main races on one without.
func (f field) avx2() (races []race) {
	if !cpu.X86.HasAVX512F {
		return nil
	}
	narrow := f.mlesim
	narrow.godebug = "cpu.avx512f=off"
	for _, w := range workloads {
		n := w.job.n
		entries := []entry{{narrow, 6e8 / n}, {f.narrowJulia, 2e8 / n}, {f.narrowNumba, 1e8 / n}}
		races = append(races, race{"avx2", "AVX2 only, " + w.title, w.job, entries, 1.5})
	}
	return races
}

func (f field) noise() (races []race) {
	for _, law := range []string{"laplace", "t:5", "uniform", "contaminated:0.05:10"} {
		entries := []entry{{f.mlesim, 2e6}, {f.numpy, 5e5}}
		races = append(races, race{"noise", "S, noise " + law, polynomial(20, 3).withNoise(law), entries, 1})
	}
	return races
}

func (f field) fits() []race {
	s := polynomial(20, 3)
	enzyme := job{method: michaelisMenten, design: "even", noise: "normal", n: 12, w: []float64{10, 3}}
	return []race{
		{"fits", "S, estimator laplace (R: rq.fit.br)", s.fittedBy("laplace"), []entry{{f.mlesim, 2e5}, {f.r, 5000}}, 10},
		{"fits", "S, estimator t:4 (R: EM on .lm.fit)", s.fittedBy("t:4"), []entry{{f.mlesim, 2e4}, {f.r, 3000}}, 10},
		{"fits", "Michaelis–Menten, n = 12 (R: Gauss–Newton)", enzyme, []entry{{f.mlesim, 1e5}, {f.r, 1e4}}, 10},
	}
}

func (f field) logistic() []race {
	mle, firth := f.mlesim, f.mlesim
	mle.label, firth.estimator = "mle", "firth"
	entries := []entry{{f.mlesim, 3e5}, {f.julia, 3e5}, {f.r, 5000}, {f.simDesignLoop, 2000}}
	return []race{
		{"logistic", "G: logistic regression, n = 100", workloadG, entries, 0.2},
		{firthGroup, "G, estimator firth", workloadG, []entry{{firth, 1e5}, {mle, 2e5}}, 0.25},
	}
}

func (f field) survival() []race {
	const title = "survival: two scenarios, three fits in R, two cores"
	entries := []entry{{f.function, 1600}, {f.simDesign, 1600}}
	return []race{{"survival", title, job{method: survival, n: 300}, entries, 1}}
}

func (f field) workers() []race {
	pair := func(trials int, scenario ...string) []entry {
		one := f.mlesim
		one.label, one.wallClock, one.scenario = "one worker", true, scenario
		two := one
		two.label, two.workers = "two workers", 2
		return []entry{{two, trials}, {one, trials}}
	}
	s := polynomial(20, 3)
	return []race{
		{"workers", "two workers, S", s, pair(6e7), 1.8},
		{"workers", "two workers, G", workloadG, pair(4e5), 1.8},
		{"workers", "two workers, grid of n from 5 to 20,000", s, pair(4e4, "--n=5,20,200,20000,2000"), 1.8},
	}
}

func (f field) portablePath() (races []race) {
	for _, w := range workloads {
		entries := []entry{{f.portable, 4e7 / w.job.n}, {f.numpy, 1e7 / w.job.n}}
		races = append(races, race{"portable", "portable, " + w.title, w.job, entries, 1})
	}
	return races
}

// cliffs looks for shapes that fall off the fast path.
func (f field) cliffs() (races []race) {
	add := func(ours mlesim, title string, j job) {
		races = append(races, race{"cliffs", title, j, []entry{{ours, 15e7 / j.n}, {f.julia, 2e7 / j.n}}, 0})
	}
	for _, n := range []int{19, 21, 23, 257} {
		add(f.mlesim, fmt.Sprintf("n = %d, degree 3", n), polynomial(n, 3))
	}
	for degree := range 13 {
		add(f.mlesim, fmt.Sprintf("n = 101, degree %d", degree), polynomial(101, degree))
	}
	for _, degree := range []int{1, 6, 12} {
		add(f.mlesim, fmt.Sprintf("n = 101, degree %d, x redrawn", degree), polynomial(101, degree).redrawn())
	}
	// The points are moved too little to change the answer, and enough to break any symmetry.
	x, uneven := make([]float64, 20), f.mlesim
	for i := range x {
		x[i] = float64(i)/19 + 1e-5*math.Sin(float64(i*i))
	}
	uneven.scenario = []string{"--x=" + join(x, ",")}
	add(uneven, "S, uneven --x", polynomial(20, 3))
	return races
}
