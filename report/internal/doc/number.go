package doc

import (
	"math"
	"strconv"
	"strings"
)

const (
	defaultDigits = 4
	// maxDigits is all that a float64 holds for certain.
	maxDigits = 15
)

func finite(v float64) bool { return v-v == 0 }

// leading returns the first digits of v and its power of ten, exactly as printed.
func leading(v float64, digits int) (mantissa string, exponent int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', digits-1, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return mantissa, exponent
}

// significant spells v to at most that many significant digits.
func significant(v float64, digits int) string {
	if v == 0 {
		return "0"
	}
	mantissa, exponent := leading(v, max(digits, 1))
	if exponent < -4 || exponent >= max(digits, 7) {
		return trimZeros(mantissa) + "e" + strconv.Itoa(exponent)
	}
	return trimZeros(strconv.FormatFloat(v, 'f', max(digits-1-exponent, 0), 64))
}

func trimZeros(s string) string {
	if !strings.Contains(s, ".") {
		return s
	}
	return strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
}

// lastPlace returns the power of ten of the last digit that an error supports.
// The error keeps two digits up to 35 and one above, so that rounding it never
// changes it by much more than a tenth.
func lastPlace(se float64) int {
	mantissa, exponent := leading(se, 2)
	if mantissa <= "3.5" {
		return exponent - 1
	}
	return exponent
}

// toPlace spells v rounded to a multiple of 10^place.
func toPlace(v float64, place int) string {
	_, exponent := leading(v, maxDigits)
	if v != 0 {
		place = max(place, exponent-maxDigits+1)
	}
	units := math.Round(v / math.Pow10(place))
	if !finite(units) {
		return significant(v, defaultDigits)
	}
	digits := strconv.FormatFloat(math.Abs(units), 'f', 0, 64)
	exponent = place + len(digits) - 1
	sign := ""
	if units < 0 {
		sign = "-"
	}
	tiny, huge := place < -7 && exponent < -3, place > 4 || place > 0 && exponent > 6
	switch {
	case units == 0 && (tiny || place >= 0):
		return "0"
	case tiny || huge:
		return sign + strings.TrimSuffix(digits[:1]+"."+digits[1:], ".") + "e" + strconv.Itoa(exponent)
	case place >= 0:
		return sign + digits + strings.Repeat("0", place)
	}
	digits = strings.Repeat("0", max(1-place-len(digits), 0)) + digits
	return sign + digits[:len(digits)+place] + "." + digits[len(digits)+place:]
}

// grouped spells n with commas between the thousands.
func grouped(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}
