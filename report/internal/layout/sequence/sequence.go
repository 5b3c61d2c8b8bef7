// Package sequence lays out a study of likelihoods for token sequences.
package sequence

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim/sequence"
)

// A loss is what was measured of one objective in one scenario.
type loss struct {
	result.SequenceScenario
	objective string
	kl, floor result.Row
	// predicted lists the positions that the loss is summed over, unless it is
	// over all; tokens counts them.
	predicted string
	tokens    int
}

// Page sets the loss of each objective beside its floor.
func Page(d *doc.Document, r *result.Result) {
	losses := lossesOf(r)
	if len(losses) == 0 {
		cell.RowTable(d, r.Rows)
		return
	}
	d.Title = "Likelihoods for sequences"
	names := query.Varying(r.Rows)
	d.Facts(facts(r, losses[0], names)...)
	d.Chart(learningCurves(losses, names))
	lossTables(d, losses, names)
	d.Finding(floorFinding(losses))
	d.Finding(memoryFinding(losses))
	if slices.ContainsFunc(losses, func(l loss) bool { return l.Learner == sequence.XLNet && l.Memory > 0 }) {
		d.Finding("The network reaches further back with each layer, " +
			"so its floor can lie below that of a table with the same memory.")
	}
	if hasNetwork(losses) {
		d.Finding("The verdict does not say how well a network learnt: for that, compare its kl with the floor.")
	}
	d.Finding("These sources are small and synthetic, so the figures say nothing about benchmarks on real text.")
	if r.Verdict != result.None {
		d.Reason = phrase.Join("; ", d.Reason, check.FindGaps(r, phrase.Symbol).Clause())
	}
	d.Methods = methods(r, losses)
}

func lossesOf(r *result.Result) (losses []loss) {
	study := r.Study.Sequence
	if study == nil {
		return nil
	}
	scenarios := map[string]result.SequenceScenario{}
	for _, sc := range study.Scenarios {
		scenarios[sc.Label().String()] = sc
	}
	for _, rows := range query.ByScenario(r.Rows) {
		sc := scenarios[rows[0].Scenario.String()]
		length := study.Sources[sc.Source].Length
		if length < 1 || length > 64 {
			return nil // the file is damaged
		}
		for _, name := range query.Distinct(rows, query.Estimator) {
			l := loss{
				SequenceScenario: sc, objective: name, tokens: length,
				kl:    query.Find(rows, name, sequence.KL, result.Mean),
				floor: query.Find(rows, name, sequence.Floor, result.Mean),
			}
			if positions := sc.Predicted(name, length); positions != nil {
				l.predicted = strings.ReplaceAll(strings.Trim(fmt.Sprint(positions), "[]"), " ", ",")
				l.tokens = len(positions)
			}
			losses = append(losses, l)
		}
	}
	return losses
}

func sourceText(name string, d sequence.Definition) string {
	if len(d.Emission) > 0 {
		return fmt.Sprintf("%s: a hidden Markov model with %s, over %s, at length %d", name,
			phrase.Count(len(d.Transition), "state"), phrase.Count(len(d.Emission[0]), "token"), d.Length)
	}
	if len(d.Transition) == 0 {
		return name
	}
	tokens := len(d.Transition[0])
	order := math.Round(math.Log(float64(len(d.Transition))) / math.Log(float64(tokens)))
	return fmt.Sprintf("%s: a Markov chain of order %.0f, over %s, at length %d", name, order,
		phrase.Count(tokens, "token"), d.Length)
}

var learnerTexts = map[sequence.Learner]string{
	sequence.Table: "table: a table of counts for each conditional, with ½ added to each count",
	sequence.XLNet: "xlnet: a two-stream network of 2 layers, width 16 and 4 heads, trained with Adam",
	sequence.Exact: "exact: the source's own conditionals",
}

// facts lists what all scenarios share; the table has the rest.
func facts(r *result.Result, l loss, varied []string) (facts []doc.Fact) {
	for _, s := range l.Label() {
		text := s.Value
		switch s.Name {
		case "source":
			text = sourceText(l.Source, r.Study.Sequence.Sources[l.Source])
		case "learner":
			text = learnerTexts[l.Learner]
		case "sequences":
			text = doc.Int(l.Sequences).String() + " in each trial"
		case "context":
			text = "the last " + phrase.Count(*l.Context, "token") + " of the order"
		case "segment":
			text = phrase.Count(l.Segment, "token") + " read at a time, from left to right"
		case "memory":
			text = "none between segments"
			if l.Memory > 0 {
				text = phrase.Count(l.Memory, "position") + " before each segment"
			}
		case "orders":
			text += " drawn in each trial, to score the permutation objective"
		}
		if !slices.Contains(varied, s.Name) {
			facts = append(facts, doc.Fact{Name: s.Name, Text: text})
		}
	}
	return append(facts, doc.Fact{
		Name: "trials", Text: fmt.Sprintf("%s, from seed %d", doc.Int(r.Study.Trials), r.Study.Seed),
	})
}

func hasNetwork(losses []loss) bool {
	return slices.ContainsFunc(losses, func(l loss) bool { return l.Learner == sequence.XLNet })
}

// lossTables sets kl beside the floor, or above it when settings take up the
// width or when the floor's pass could be read as a network's.
func lossTables(d *doc.Document, losses []loss, varied []string) {
	names := query.Without(varied, "mask")
	klHeaders, floorHeaders := []string{"kl ± SE", "theory", "per token"}, []string{"floor ± SE", "theory"}
	keys := cell.SettingHeaders(names)
	// Segments have one objective, whose column would only push the figures off a narrow page.
	showsObjective := len(names) == 0 || len(query.Where(losses, isSegmented)) < len(losses)
	if showsObjective {
		keys = append(keys, "objective")
	}
	table := func(caption string, headers []string, cells func(loss) []doc.Cell) *doc.Table {
		t := d.Table(caption, slices.Concat(keys, headers, []string{"verdict"})...)
		t.Keys = len(keys)
		for _, l := range losses {
			row := cell.Settings(l.Label(), names)
			if showsObjective {
				row = append(row, doc.Text(phrase.Join(" ", l.objective, l.predicted)))
			}
			t.Row(append(row, cells(l)...)...)
		}
		return t
	}
	var t *doc.Table
	if len(names) > 1 || hasNetwork(losses) {
		table("Loss of the fit, in nats", klHeaders, func(l loss) []doc.Cell {
			return append(l.klCells(), lossVerdict(l.kl))
		})
		t = table("Its floor", floorHeaders, func(l loss) []doc.Cell {
			return append(l.floorCells(), lossVerdict(l.floor))
		})
	} else {
		t = table("Loss of the fit, in nats", slices.Concat(klHeaders, floorHeaders), func(l loss) []doc.Cell {
			return append(slices.Concat(l.klCells(), l.floorCells()), lossVerdict(l.kl, l.floor))
		})
	}
	t.Remark("kl is the fit's divergence from the source, over the whole sequence or the positions listed (from 0). " +
		"floor is the part that no amount of data removes, measured with the source's own conditionals.")
}

func (l loss) klCells() []doc.Cell {
	if tokens := result.Number(l.tokens); l.Learner == sequence.XLNet {
		return []doc.Cell{cell.Estimate(l.kl), {}, doc.Rounded(l.kl.Value/tokens, l.kl.MCSE/tokens)}
	}
	return []doc.Cell{cell.Estimate(l.kl), cell.Theory(l.kl), {}}
}

func (l loss) floorCells() []doc.Cell {
	if l.floor.Theory == 0 && math.Abs(float64(l.floor.Value)) < 1e-12 {
		return []doc.Cell{doc.Int(0), doc.Int(0)} // not the digits of its rounding error
	}
	return []doc.Cell{cell.Estimate(l.floor), cell.Theory(l.floor)}
}

// lossVerdict names the target that has no verdict, where cell.Verdict would name the measure.
func lossVerdict(rows ...result.Row) doc.Cell {
	verdict := cell.Verdict(query.Where(rows, func(r result.Row) bool { return !query.LacksVerdict(r) })...)
	for _, r := range query.Where(rows, query.LacksVerdict) {
		verdict = verdict.Note("No verdict on " + r.Target + ": " + r.Note + ".")
	}
	return verdict
}

// hasSoundFloor reports whether the floor is exact, and no measurement contradicts it.
func (l loss) hasSoundFloor() bool {
	return l.floor.Theory.Defined() && !l.floor.Approximate && !query.Failed(l.floor)
}

// floorFinding says why each floor is there, if the study has few enough to tell of.
func floorFinding(losses []loss) string {
	var sentences []string
	for _, l := range losses {
		if !(l.floor.Theory > 0) || !l.hasSoundFloor() || l.Memory > 0 || len(sentences) > 3 {
			continue
		}
		cause := "Predicting positions " + cmp.Or(l.predicted, "all") + " separately"
		if l.objective != result.Masked && l.Context != nil {
			cause = fmt.Sprintf("Cutting the %s context to %s", l.objective, phrase.Count(*l.Context, "token"))
		}
		if l.Segment != 0 {
			cause = "Reading " + phrase.Count(l.Segment, "token") + " at a time without memory"
		}
		sentences = phrase.AppendNew(sentences, fmt.Sprintf("%s costs %s nats on %s, however large the sample.",
			cause, doc.Number(l.floor.Theory), l.Source))
	}
	if len(sentences) > 3 {
		return ""
	}
	return strings.Join(sentences, " ")
}

func methods(r *result.Result, losses []loss) []doc.Fact {
	sources := query.Distinct(losses, func(l loss) string {
		return sourceText(l.Source, r.Study.Sequence.Sources[l.Source])
	})
	learners := query.Distinct(losses, func(l loss) string { return learnerTexts[l.Learner] })
	return phrase.ADEMP{
		Aims: "To split the loss of each likelihood objective into what its assumptions cost and what a finite " +
			"sample costs.",
		Data: fmt.Sprintf("Independent sequences from %s. Each scenario has %s from seed %d, "+
			"and its objectives share each sample.",
			strings.Join(sources, "; "), phrase.Count(r.Study.Trials, "trial"), r.Study.Seed),
		Estimands: "The law of the predicted tokens, given the others.",
		Methods: "The autoregressive objective predicts from left to right, " +
			"the permutation objective in a uniformly random order, and the masked objective each masked token " +
			"from the unmasked ones. Learner " + strings.Join(learners, "; ") + "." + segmentMethod(losses),
		Performance: "kl is the Kullback–Leibler divergence from the source to the fit, " +
			"summed exactly over all sequences. floor is the same loss for the source's own conditionals, " +
			"averaged over the sample. Both are means over trials, with Monte Carlo standard errors.",
	}.Facts()
}
