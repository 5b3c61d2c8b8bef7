package setting

import "testing"

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"1e8", "10_000", "−1,2", "0x10", "1,,2", "9007199254740993"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		numbers, _ := ListOf(Number)(text)
		for _, v := range numbers {
			if v-v != 0 {
				t.Errorf("%q gave %v", text, v)
			}
		}
		if n, err := WholeFrom[int64](2)(text); err == nil && (n < 2 || len(numbers) != 1 || float64(n) != numbers[0]) {
			t.Errorf("%q gave %d as a count and %v as numbers", text, n, numbers)
		}
	})
}
