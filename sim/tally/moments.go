package tally

// Moments holds the mean of N values and the sums of their second, third and
// fourth powers about it. Central sums do not cancel as raw power sums do.
type Moments struct {
	N                int64
	Mean, M2, M3, M4 float64
}

// Add includes one more value.
func (m *Moments) Add(x float64) { *m = m.Merge(Moments{N: 1, Mean: x}) }

// Merge returns the moments of both groups of values together.
func (m Moments) Merge(o Moments) Moments {
	if o.N == 0 {
		return m
	}
	if m.N == 0 {
		return o
	}
	dm, do := offsets(m, o)
	a, b := m.about(dm), o.about(do)
	return Moments{N: m.N + o.N, Mean: m.Mean - dm, M2: a.M2 + b.M2, M3: a.M3 + b.M3, M4: a.M4 + b.M4}
}

// offsets returns how far each group's mean lies from the mean of both.
func offsets(a, b Moments) (da, db float64) {
	step := (b.Mean - a.Mean) / float64(a.N+b.N)
	return -step * float64(b.N), step * float64(a.N)
}

// about returns the power sums about a point that lies d below the mean, by
// the binomial theorem.
func (m Moments) about(d float64) Moments {
	n := float64(m.N)
	return Moments{
		M2: m.M2 + n*d*d,
		M3: m.M3 + d*(3*m.M2+n*d*d),
		M4: m.M4 + d*(4*m.M3+d*(6*m.M2+n*d*d)),
	}
}

// SixMoments adds the sums of the fifth and sixth powers, which give the skewness
// of a square.
type SixMoments struct {
	Moments
	M5, M6 float64
}

// Add includes one more value.
func (m *SixMoments) Add(x float64) { *m = m.Merge(SixMoments{Moments: Moments{N: 1, Mean: x}}) }

// Merge returns the moments of both groups of values together.
func (m SixMoments) Merge(o SixMoments) SixMoments {
	if o.N == 0 {
		return m
	}
	if m.N == 0 {
		return o
	}
	dm, do := offsets(m.Moments, o.Moments)
	a5, a6 := m.highestAbout(dm)
	b5, b6 := o.highestAbout(do)
	return SixMoments{Moments: m.Moments.Merge(o.Moments), M5: a5 + b5, M6: a6 + b6}
}

func (m SixMoments) highestAbout(d float64) (fifth, sixth float64) {
	n := float64(m.N)
	fifth = m.M5 + d*(5*m.M4+d*(10*m.M3+d*(10*m.M2+n*d*d)))
	sixth = m.M6 + d*(6*m.M5+d*(15*m.M4+d*(20*m.M3+d*(15*m.M2+n*d*d))))
	return fifth, sixth
}

// Pair holds the moments of paired values (a, b). Mjk is the sum of
// (a − mean a)ʲ (b − mean b)ᵏ.
type Pair struct {
	A, B               Moments
	M11, M21, M12, M22 float64
}

// Add includes one more pair.
func (p *Pair) Add(a, b float64) {
	*p = p.Merge(Pair{A: Moments{N: 1, Mean: a}, B: Moments{N: 1, Mean: b}})
}

// Merge returns the moments of both groups of pairs together.
func (p Pair) Merge(o Pair) Pair {
	if o.A.N == 0 {
		return p
	}
	if p.A.N == 0 {
		return o
	}
	pa, oa := offsets(p.A, o.A)
	pb, ob := offsets(p.B, o.B)
	l, r := p.about(pa, pb), o.about(oa, ob)
	return Pair{
		A: p.A.Merge(o.A), B: p.B.Merge(o.B),
		M11: l.M11 + r.M11, M21: l.M21 + r.M21, M12: l.M12 + r.M12, M22: l.M22 + r.M22,
	}
}

// about returns the cross sums about a point (da, db) below the means.
func (p Pair) about(da, db float64) Pair {
	n := float64(p.A.N)
	return Pair{
		M11: p.M11 + n*da*db,
		M21: p.M21 + 2*da*p.M11 + db*p.A.M2 + n*da*da*db,
		M12: p.M12 + 2*db*p.M11 + da*p.B.M2 + n*da*db*db,
		M22: p.M22 + 2*db*p.M21 + 2*da*p.M12 + db*db*p.A.M2 + da*da*p.B.M2 + 4*da*db*p.M11 + n*da*da*db*db,
	}
}
