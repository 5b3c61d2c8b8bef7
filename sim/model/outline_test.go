package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	o, err := OutlineOf(" log(µ/n) ∼ w0 + `w1`*exp(k*µ) ")
	if got := fmt.Sprint(o); err != nil || got != "{log(µ/n) w0 + `w1`*exp(k*µ) [µ n] [w1 k µ] [w0]}" {
		t.Errorf("got %s, %v", got, err)
	}
}

func randomFormula(random *rand.Rand, depth int) string {
	forms := []string{
		"(#+#)", "(#-#)", "(#*#)", "(#/#)", "(#^#)", "(-#)", "(#^2)", "exp(#)", "min(#,#,#)", "mod(#,#)", "(#<#)",
		"(#==#)", "(# and #)", "(# or #)", "(not #)", "if(#,#,#)",
	}
	if depth == 0 {
		return []string{"w0", "`a b`", "2.5e-30", "pi"}[random.IntN(4)]
	}
	text := forms[random.IntN(len(forms))]
	pieces := strings.Split(text, "#")
	for i := range pieces[1:] {
		pieces[i] += randomFormula(random, random.IntN(depth))
	}
	return strings.Join(pieces, "")
}

func TestAFormulaWrittenOutReadsAsTheSameSteps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		f, err := ParseFormula(randomFormula(random, 4), "a b")
		if err != nil {
			t.Fatal(err)
		}
		text := f.InVariables([]string{"c d"})
		again, err := ParseFormula(text, "c d")
		if err != nil || !slices.Equal(again.Program(), f.Program()) {
			t.Fatalf("%v is written as %s (%v)", f, text, err)
		}
	}
}
