package fit

import "gonum.org/v1/gonum/stat/distuv"

// CriticalValue returns how many standard errors a two-sided interval of the
// given level reaches to each side: by Student's t with df degrees of freedom,
// or by the normal law if df is 0 or infinite.
func CriticalValue(level, df float64) float64 {
	z := -distuv.UnitNormal.Quantile((1 - level) / 2)
	switch {
	case df == 0:
		return z
	case df < 2000:
		return -distuv.StudentsT{Sigma: 1, Nu: df}.Quantile((1 - level) / 2)
	}
	// distuv's quantile fails in far tails at large df, where the expansion in
	// 1/df (Abramowitz and Stegun 26.7.5) is good to 1e-10.
	s := z * z
	g1 := (s + 1) / 4
	g2 := ((5*s+16)*s + 3) / 96
	g3 := (((3*s+19)*s+17)*s - 15) / 384
	g4 := ((((79*s+776)*s+1482)*s-1920)*s - 945) / 92160
	return z * (1 + (g1+(g2+(g3+g4/df)/df)/df)/df)
}
