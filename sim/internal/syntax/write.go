package syntax

import (
	"strconv"

	"github.com/mlesim/mlesim/sim/internal/tape"
)

var signOf = map[tape.Op]string{
	tape.Add: "+", tape.Subtract: "-", tape.Multiply: "*", tape.Divide: "/", tape.Power: "^",
}

// A phrase is the text of a part of a formula, and how tightly its outermost operator binds.
type phrase struct {
	text  string
	binds int
}

const ofOperand = ofPower + 1

// within returns the text as an operand of what binds so tightly.
func (p phrase) within(binds int) string {
	if p.binds < binds {
		return "(" + p.text + ")"
	}
	return p.text
}

// Write undoes Compile. name gives that of a variable or a coefficient.
func Write(program tape.Program, name func(tape.Step) string) string {
	phrases := make([]phrase, len(program))
	for k, s := range program {
		a, b := phrases[s.A], phrases[s.B]
		p := phrase{binds: ofOperand}
		switch s.Op {
		case tape.Number:
			p.text = strconv.FormatFloat(s.Value, 'g', -1, 64)
			if p.text[0] == '-' {
				p.binds = ofSign
			}
		case tape.Variable, tape.Coefficient:
			p.text = "`" + name(s) + "`"
			if Spell(name(s)) == name(s) {
				p.text = name(s)
			}
		case tape.Negate:
			p = phrase{"-" + a.within(ofPower), ofSign}
		case tape.Square:
			p = infix(a, "^", phrase{"2", ofOperand})
		case tape.Call:
			p.text = tape.Functions[s.Index].Name + "(" + a.text + ")"
			if tape.Functions[s.Index].Name == "not" {
				p.binds = ofNot
			}
		case tape.Call2:
			function := tape.Functions2[s.Index].Name
			p.text = function + "(" + a.text + "," + b.text + ")"
			if precedence[function] > 0 {
				p = infix(a, function, b)
			}
		case tape.Select:
			p.text = "if(" + a.text + "," + b.text + "," + phrases[s.C].text + ")"
		default:
			p = infix(a, signOf[s.Op], b)
		}
		phrases[k] = p
	}
	return phrases[len(program)-1].text
}

func infix(a phrase, sign string, b phrase) phrase {
	binds := precedence[sign]
	left := binds
	if binds == ofPower || binds == ofComparison { // these do not group from the left
		left++
	}
	if binds < ofComparison {
		sign = " " + sign + " "
	}
	return phrase{a.within(left) + sign + b.within(binds+1), binds}
}
