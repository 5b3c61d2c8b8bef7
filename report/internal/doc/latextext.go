package doc

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mlesim/mlesim/report/internal/plain"
)

// latexLetters are the letters beyond ASCII that pdflatex sets in any font encoding.
const latexLetters = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ" +
	"ĀāĂăĆćČčĎďĒēĖėĚěĞğĪīİıŁłŃńŇňŌōŐőŒœŘřŚśŞşŠšŤťŪūŮůŰűŹźŻżŽž"

// latexSymbol spells a character that is special to LaTeX or unknown to it.
// Square brackets and the star get braces so that they cannot be read as an
// argument of the \\ before them.
func latexSymbol(r rune) (string, bool) {
	const (
		special = `\{}$&#%_^~<>|"` + "`[]*–—…‘’“”\u00a0"
		math    = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩµ−±×·≈≠≤≥√∞→←∑∏∝∈∼‖′°½ŵŷ"
		raised  = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀⁿ"
		lowered = "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₜ"
	)
	if i := runeIndex(special, r); i >= 0 {
		return latexSpecial[i], true
	}
	if i := runeIndex(math, r); i >= 0 {
		return "$" + latexMath[i] + "$", true
	}
	if i := runeIndex(raised, r); i >= 0 {
		return "${}^{" + "0123456789+-Tn"[i:i+1] + "}$", true
	}
	if i := runeIndex(lowered, r); i >= 0 {
		return "${}_{" + "0123456789ijkt"[i:i+1] + "}$", true
	}
	return "", false
}

var (
	latexSpecial = strings.Fields(`\textbackslash{} \{ \} {\char36} \& \# \% \_ \^{} \~{} \textless{} \textgreater{}
		\textbar{} \texttt{"} \` + "`" + `{} {[} {]} {*} -- --- \ldots{} ` + "` ' `` ''" + ` ~`)
	latexMath = strings.Fields(`\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu
		\xi \pi \rho \sigma \tau \upsilon \phi \chi \psi \omega \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Phi \Psi
		\Omega \mu - \pm \times \cdot \approx \neq \leq \geq \surd \infty \to \gets \sum \prod \propto \in \sim \| '
		{}^\circ \frac12 \hat{w} \hat{y}`)
)

func runeIndex(s string, r rune) int {
	i := strings.IndexRune(s, r)
	if i < 0 {
		return -1
	}
	return utf8.RuneCountInString(s[:i])
}

// latexText spells s so that it compiles and reads as it was written. A
// character that pdflatex has no glyph for shows as its code point.
func latexText(s string) string {
	var b strings.Builder
	var last rune
	for _, r := range plain.Line(s) {
		symbol, ok := latexSymbol(r)
		switch {
		case ok:
			b.WriteString(symbol)
		case r == last && strings.ContainsRune("-',", r): // or the two would form a ligature
			b.WriteString("{}" + string(r))
		case r < utf8.RuneSelf || strings.ContainsRune(latexLetters, r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, "{[U+%04X]}", r)
		}
		last = r
	}
	return b.String()
}
