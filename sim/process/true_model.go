package process

import (
	"slices"

	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/trial"
)

// A TrueModel describes a scenario whose response is drawn from the very model that
// is fitted. It holds facts of the lines, and no theory.
type TrueModel struct {
	*model.Model
	// Theta holds the true value of each parameter.
	Theta []float64
	// Variance is that of the noise, if the model is a mean.
	Variance float64
	// X holds the model's variables in the rows of the first Trials trials, one trial
	// after another. One trial serves if they are never redrawn.
	X      [][]float64
	Trials int
	// Targets are those that are formulas in Theta, and whose truth is their value there.
	Targets []SmoothTarget
}

// A SmoothTarget has its derivatives at the truth, the second ones row by row.
type SmoothTarget struct {
	Name              string
	Gradient, Hessian []float64
}

// TrueModel returns nil unless the lines show that the scenario has one, and that is a
// law or a nonlinear mean. It draws at most so many trials.
func (s *Source) TrueModel(trials int) *TrueModel {
	if s.checkModel() != nil || s.spec.Weights != "" || !s.drawsAsModelled() {
		return nil
	}
	f, err := s.fittingFor(s.visible())
	if err != nil || f.Law == "" && f.mean.IsLinear() {
		return nil
	}
	m := &TrueModel{Model: f.Model}
	if f.Law == "" {
		m.Variance = s.Beta * s.noise.Moment(2)
	}
	for _, name := range f.Parameters {
		m.Theta = append(m.Theta, s.startOf(name))
	}
	for _, o := range s.outputs() {
		if t, smooth := s.differentiate(o, f, m.Theta); smooth {
			m.Targets = append(m.Targets, t)
		}
	}
	isRedrawn := func(name string) bool { return s.column(name) != nil && s.slots[s.column(name).slot].random }
	m.Trials = 1
	if slices.ContainsFunc(f.mean.Variables(), isRedrawn) {
		m.Trials = trials
	}
	m.X = s.leadingRows(f, m.Trials)
	if m.X == nil {
		return nil
	}
	return m
}

// drawsAsModelled reports whether the response's line has the model's right side.
func (p *Process) drawsAsModelled() bool {
	response := p.response()
	return p.spec.Generator == nil && response != nil && response.line != nil &&
		response.line.Sign.Name == "~" && p.isSame(response.line.Right, p.model.Right)
}

// isSame compares a line's formula with the model's, which may spell out the
// columns that other lines define by a formula.
func (p *Process) isSame(drawn, fitted *syntax.Node) bool {
	if drawn.Kind == syntax.Name && (fitted.Kind != syntax.Name || fitted.Name != drawn.Name) {
		c := p.column(drawn.Name)
		return c != nil && c.line != nil && c.line.Sign.Name == "=" && p.isSame(c.line.Right, fitted)
	}
	return drawn.Kind == fitted.Kind && drawn.Value == fitted.Value &&
		(drawn.Name == fitted.Name || drawn.Calls(fitted.Name)) &&
		slices.EqualFunc(drawn.Args, fitted.Args, p.isSame)
}

// leadingRows returns nil if a trial cannot be drawn, which the run will report.
func (s *Source) leadingRows(f *fitting, trials int) [][]float64 {
	d, picker := s.newDrawer(s.N()), newRowPicker(f, s.visible(), "")
	x := make([][]float64, len(picker.mean.x))
	for number := range int64(trials) {
		if d.draw(&trial.Trial{Number: number}) != nil || picker.pick(d.data.Columns) != nil {
			return nil
		}
		if _, err := picker.data(); err != nil {
			return nil
		}
		for k, column := range picker.mean.x {
			x[k] = append(x[k], column...)
		}
	}
	return x
}

func (s *Source) differentiate(o output, f *fitting, theta []float64) (_ SmoothTarget, smooth bool) {
	t := SmoothTarget{Name: o.name}
	if o.formula == nil {
		return t, false
	}
	program, err := s.compile(o, f)
	if err != nil {
		return t, false
	}
	var value [1]float64
	tape.NewMachine(program).Run(value[:], nil, nil, theta)
	t.Gradient, t.Hessian = program.Derivatives(theta)
	return t, value[0] == s.truthOf(o.name) && !slices.ContainsFunc(slices.Concat(t.Gradient, t.Hessian), notFinite)
}

func notFinite(v float64) bool { return !finite(v) }

// normalRegression returns the regression behind the model normal(MEAN, sd), where
// the sd is known, or the same in all rows and a formula in one parameter of its
// own. Both estimators then fit MEAN by least squares.
func (s *Source) normalRegression() *Regression {
	if s.spec.Generator != nil || s.checkModel() != nil {
		return nil
	}
	f, err := s.fittingFor(s.visible())
	if err != nil || f.Law != "normal" {
		return nil
	}
	left, mean, sd := partsOfNormal(s.model.Source)
	asMean := *s.Process
	asMean.model, err = syntax.NewText(left + mean).Statement()
	if err != nil {
		return nil
	}
	asMean.spec.Known = slices.DeleteFunc(slices.Clone(s.spec.Known), func(name string) bool {
		return !mentions(asMean.model.Right, name) && !mentions(asMean.model.Left, name)
	})
	scale, name, found := scaleOf(f)
	if !found {
		return nil
	}
	if scale == KnownScale {
		asMean.spec.Weights = "1/(" + sd + ")^2"
	}
	source := *s
	source.Process = &asMean
	r := source.Regression(nil)
	if r != nil {
		r.Scale, r.ScaleName = scale, name
	}
	return r
}

// partsOfNormal cuts "LEFT ~ normal(MEAN, SD)" into "LEFT ~ ", MEAN and SD.
func partsOfNormal(text string) (left, mean, sd string) {
	s, _ := syntax.NewText(text).Statement() // it has been read before
	runes := []rune(text)
	if s.Sign != nil {
		left = string(runes[:s.Sign.To])
	}
	depth, quoted, from := 0, false, 0
	for at := s.Right.To; at < len(runes) && sd == ""; at++ {
		quoted = quoted != (runes[at] == '`')
		switch r := runes[at]; {
		case quoted:
		case r == '(' && depth == 0:
			depth, from = 1, at+1
		case r == ',' && depth == 1:
			mean, from = string(runes[from:at]), at+1
		case r == ')' && depth == 1:
			sd = string(runes[from:at])
		case r == '(':
			depth++
		case r == ')':
			depth--
		}
	}
	return left, mean, sd
}

// scaleOf returns the form of a normal law's sd and, if it is s or sqrt(v), that name.
func scaleOf(f *fitting) (_ Scale, name string, found bool) {
	mean, sd := f.Arguments[0].Program(), f.Arguments[1].Program()
	j := sd.Count(tape.Coefficient) - 1
	isOther := func(s tape.Step) bool { return s.Op == tape.Variable || s.Op == tape.Coefficient && s.Index != j }
	switch {
	case j < 0:
		return KnownScale, "", true
	case mean.Reads(tape.Coefficient, j) || slices.ContainsFunc(sd, isOther):
		return NoScale, "", false
	case len(sd) == 1:
		return SDScale, f.Parameters[j], true
	case len(sd) == 2 && sd[1].Op == tape.Call && sd[1].Index == functionIndex("sqrt"):
		return VarianceScale, f.Parameters[j], true
	}
	return OtherScale, "", true
}
