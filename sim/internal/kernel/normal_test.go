package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

func density(x float64) float64 { return math.Exp(-x * x / 2) }

func TestEdgesBoundEqualAreas(t *testing.T) {
	r := edges[1]
	area := r*density(r) + math.Sqrt(2*math.Pi)*beyond(r)
	for i := range layers {
		got := edges[0] * density(r)
		if i > 0 {
			got = edges[i] * density(edges[i]) * math.Expm1((edges[i]-edges[i+1])*(edges[i]+edges[i+1])/2)
		}
		// Rounding an edge moves a layer's area in proportion to edge over width.
		if math.Abs(got/area-1) > epsilon*(32+2*edges[i]/(edges[i]-edges[i+1])) {
			t.Errorf("layer %d has area %v, want %v", i, got, area)
		}
	}
	if edges[layers] != 0 {
		t.Errorf("the last edge is %v", edges[layers])
	}
}

// Every wedge is cut where the density is, to a billionth of its height.
func TestWedgesFollowTheDensity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := 1; i < layers; i++ {
		inner, outer := edges[i+1], edges[i]
		for range 20 {
			x := inner + random.Float64()*(outer-inner)
			u := (density(x) - density(outer)) / (density(inner) - density(outer))
			for _, gap := range []float64{1e-9, random.Float64()} {
				if !underDensity(-x, inner, outer, u-gap) || underDensity(x, inner, outer, u+gap) {
					t.Fatalf("layer %d: wrong within %v of the curve at x = %v", i, gap, x)
				}
			}
		}
	}
}

// A generator is Normals, or Normals with a planted fault.
type generator func(seed uint64, first int64, z []float64)

func sound(seed uint64, first int64, z []float64) {
	Normals(NewKey(seed, len(z)/Lanes, "normal"), first, z)
}

// altered passes each sound draw through f.
func altered(f func(float64) float64) generator {
	return func(seed uint64, first int64, z []float64) {
		sound(seed, first, z)
		for i, v := range z {
			z[i] = f(v)
		}
	}
}

// fromWords makes draws from the sound stream of words in some other way.
func fromWords(f func(word uint64) float64) generator {
	return func(seed uint64, first int64, z []float64) {
		s := NewStreams(Lanes)
		s.start(NewKey(seed, len(z)/Lanes, "normal"), first, z)
		for i := range z {
			l := i % Lanes
			var word uint64
			word, s[l], s[Lanes+l], s[2*Lanes+l] = sfc64(s[l], s[Lanes+l], s[2*Lanes+l], uint64(1+i/Lanes))
			z[i] = f(word)
		}
	}
}

// sample passes about count draws to use, from trials of 500, and returns how many there were.
func sample(g generator, count int, use func(z []float64)) float64 {
	z, drawn := make([]float64, 500*Lanes), 0
	for first := int64(0); drawn < count; first, drawn = first+Lanes, drawn+len(z) {
		g(1, first, z)
		use(z)
	}
	return float64(drawn)
}

// moments tests the first six through the Hermite polynomials, which have mean 0 and variance k!.
func moments(g generator, count int) float64 {
	var sums [6]float64
	drawn := sample(g, count, func(z []float64) {
		for _, x := range z {
			older, h := 1.0, x
			for k := range sums {
				sums[k] += h
				older, h = h, x*h-float64(k+1)*older
			}
		}
	})
	for k := range sums {
		sums[k] /= math.Sqrt(drawn * math.Gamma(float64(k+2)))
	}
	return worstScore(sums[:]...)
}

// tails tests how many draws pass each of several limits, on each side.
func tails(g generator, count int) float64 {
	limits := []float64{3, 3.5, edges[1], 4.5, 5}
	counts := make([]float64, 2*len(limits))
	drawn := sample(g, count, func(z []float64) {
		for i, limit := range limits {
			above, below := CountBetween(z, limit, math.Inf(1)), CountBetween(z, math.Inf(-1), -limit)
			if above+below == 0 {
				break
			}
			counts[2*i] += float64(above)
			counts[2*i+1] += float64(below)
		}
	})
	least := 1.0
	for i, c := range counts {
		law := distuv.Poisson{Lambda: drawn * beyond(limits[i/2])}
		least = min(least, law.CDF(c), law.Survival(c-1))
	}
	return 2 * least * float64(len(counts))
}

// regions tests the counts in both halves of the strip under every wedge, and in the tail, on each side: all together,
// and then the worst alone.
func regions(g generator, count int) float64 {
	var cuts []float64
	for i := layers; i > 1; i-- {
		cuts = append(cuts, edges[i], (edges[i]+edges[i-1])/2)
	}
	cuts = append(cuts, edges[1], math.Inf(1))
	bin := finder(cuts)
	counts, expected := make([]float64, 2*len(cuts)-2), make([]float64, 2*len(cuts)-2)
	drawn := sample(g, count, func(z []float64) {
		for _, x := range z {
			counts[2*bin(math.Abs(x))+oneIf(x < 0)]++
		}
	})
	scores := make([]float64, len(counts))
	for i := range expected {
		expected[i] = drawn * (beyond(cuts[i/2]) - beyond(cuts[i/2+1]))
		scores[i] = 2 * (math.Sqrt(counts[i]) - math.Sqrt(expected[i]))
	}
	return 2 * min(chiSquared(counts, expected), worstScore(scores...))
}

// finder returns a quick search for the i with cuts[i] ≤ x < cuts[i+1].
func finder(cuts []float64) func(x float64) int {
	const perUnit = 8192
	start := make([]int, 5*perUnit)
	for k := range start {
		i, found := slices.BinarySearch(cuts, float64(k)/perUnit)
		start[k] = i - oneIf(!found)
	}
	return func(x float64) int {
		i := start[min(int(x*perUnit), len(start)-1)]
		for x >= cuts[i+1] {
			i++
		}
		return i
	}
}

// correlations tests the products of nearby draws, and of their squares, within a trial, between nearby trials, and
// between one seed and the next. The trials are short, since weak seeding would show in the first draws.
func correlations(g generator, count int) float64 {
	const n, reach = 4, Lanes + 1
	trials := count / n / Lanes * Lanes
	var draws [2][2][n][]float64 // by power, seed and position in the trial
	z := make([]float64, n*Lanes)
	for seed := range 2 {
		for first := 0; first < trials; first += Lanes {
			g(uint64(1+seed), int64(first), z)
			for i, x := range z {
				draws[0][seed][i/Lanes] = append(draws[0][seed][i/Lanes], x)
				draws[1][seed][i/Lanes] = append(draws[1][seed][i/Lanes], (x*x-1)/math.Sqrt2)
			}
		}
	}
	var scores []float64
	for _, d := range draws {
		for pair := range n * n {
			i, j := pair/n, pair%n
			for lag := -reach; lag <= reach; lag++ {
				a, size := d[0][i][reach:trials-reach], float64(trials-2*reach)
				scores = append(scores, floats.Dot(a, d[1][j][reach+lag:][:len(a)])/math.Sqrt(size))
				if lag > 0 || lag == 0 && i < j {
					scores = append(scores, floats.Dot(a, d[0][j][reach+lag:][:len(a)])/math.Sqrt(size))
				}
			}
		}
	}
	return worstScore(scores...)
}

func keepsWholeWedges(word uint64) float64 {
	if x, _ := propose(word); word%layers != 0 {
		return x
	}
	return resolve(word)
}

// narrowsOneLayer stands for a mistyped table entry.
func narrowsOneLayer(word uint64) float64 {
	if word%layers == 1000 {
		return resolve(word) / 8
	}
	return resolve(word)
}

func sharesStreamsInPairs(seed uint64, first int64, z []float64) {
	sound(seed, first, z)
	for i := 0; i < len(z); i += 2 {
		z[i+1] = z[i]
	}
}

func addsSeedToTrial(seed uint64, first int64, z []float64) { sound(0, first+int64(seed), z) }

// leaks mixes a little of each draw into the next one of its trial.
func leaks(seed uint64, first int64, z []float64) {
	sound(seed, first, z)
	for i := Lanes; i < len(z); i++ {
		z[i] = (z[i] + 0.03*z[i-Lanes]) / math.Hypot(1, 0.03)
	}
}

// repeatsSizes leaves the draws uncorrelated but not independent.
func repeatsSizes(seed uint64, first int64, z []float64) {
	sound(seed, first, z)
	z[Lanes] = math.Copysign(z[0], z[Lanes])
}

func TestNormals(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a minute under emulation; TestStreamsAreFrozen shows that the draws are the same")
	}
	boost := 1
	if os.Getenv("MLESIM_LONG") != "" {
		boost = 25
	}
	for _, c := range []struct {
		name   string
		check  func(g generator, count int) (p float64)
		count  int
		faults map[string]generator
	}{
		{"moments", moments, 1e7, map[string]generator{
			"an SD of 1.002":  altered(func(x float64) float64 { return 1.002 * x }),
			"a mean of 0.003": altered(func(x float64) float64 { return x + 0.003 }),
		}},
		{"tails", tails, 1e8, map[string]generator{
			"nothing below −5": altered(func(x float64) float64 { return max(x, -4.99) }),
		}},
		{"regions", regions, 3e7, map[string]generator{
			"wedges kept whole": fromWords(keepsWholeWedges),
			"one narrow layer":  fromWords(narrowsOneLayer),
		}},
		{"correlations", correlations, 4e5, map[string]generator{
			"trials 2k and 2k+1 share a stream":   sharesStreamsInPairs,
			"the next seed starts one trial on":   addsSeedToTrial,
			"a correlation of 0.03 within trials": leaks,
			"sizes repeat":                        repeatsSizes,
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if p := c.check(sound, boost*c.count); !(p >= falseAlarm) {
				t.Errorf("p = %g", p)
			}
			for name, fault := range c.faults {
				if p := c.check(fault, c.count); !(p < falseAlarm) {
					t.Errorf("%s: not caught, p = %g", name, p)
				}
			}
		})
	}
}

// The tail is met once in 19,000 draws, so it is also tested directly, which reaches past 6σ.
func TestTailFollowsTheNormalLaw(t *testing.T) {
	const draws, bins = 500_000, 40
	check := func(tail func(s *splitMix) float64) float64 {
		counts, expected := make([]float64, bins), make([]float64, bins)
		for i := range uint64(draws) {
			s := splitMix(mix(i) &^ (layers - 1)) // a word of layer 0
			counts[min(int((tail(&s)-edges[1])*20), bins-1)]++
		}
		rest := 0.0
		for i := bins - 1; i >= 0; i-- {
			from := draws * beyond(edges[1]+float64(i)/20) / beyond(edges[1])
			expected[i], rest = from-rest, from
		}
		return chiSquared(counts, expected)
	}
	if p := check((*splitMix).tail); p < falseAlarm {
		t.Errorf("p = %g", p)
	}
	if check(func(s *splitMix) float64 { return edges[1] + s.exponential()/edges[1] }) >= falseAlarm {
		t.Error("an exponential tail passed")
	}
}
