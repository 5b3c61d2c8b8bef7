// Package grid multiplies lists of settings into scenarios.
package grid

// Cross repeats each cell once for each value, which set puts into it. No values
// leave the cells as they are.
func Cross[C, V any](cells []C, values []V, set func(*C, V)) []C {
	if len(values) == 0 {
		return cells
	}
	crossed := make([]C, 0, len(cells)*len(values))
	for _, cell := range cells {
		for _, v := range values {
			set(&cell, v)
			crossed = append(crossed, cell)
		}
	}
	return crossed
}
