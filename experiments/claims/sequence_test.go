package claims

import (
	"os"
	"slices"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/sequence"
)

func TestSequenceClaimsHoldUntilAFaultIsPlanted(t *testing.T) {
	for _, c := range []struct {
		claim claim
		name  string
		fault func(*sequence.Scenario, *sequence.Objective)
	}{
		{chainRule, "the last step forgets the first token", func(_ *sequence.Scenario, o *sequence.Objective) {
			o.Context--
		}},
		{finiteContext, "the context is one too long", func(_ *sequence.Scenario, o *sequence.Objective) {
			o.Context++
		}},
		{segmentMemory, "a token leaks across each boundary", func(sc *sequence.Scenario, o *sequence.Objective) {
			if sc.Learner == sequence.Exact {
				o.Memory++
			}
		}},
		{maskedIndependence, "masked tokens see each other", func(_ *sequence.Scenario, o *sequence.Objective) {
			o.Context = fullContext
		}},
		{maskedIndependence, "permuted tokens do not", func(_ *sequence.Scenario, o *sequence.Objective) {
			o.Context = 0
		}},
		{orderSampling, "one order stands for all K", func(sc *sequence.Scenario, _ *sequence.Objective) {
			sc.Orders = 1
		}},
		{orderSampling, "position 0 is left out of the order", func(_ *sequence.Scenario, o *sequence.Objective) {
			o.Predicted = everyPosition[1:]
		}},
		{positions, "the target's position slips through", func(_ *sequence.Scenario, o *sequence.Objective) {
			if o.View == sequence.NoTargetPosition {
				o.View = sequence.AllPositions
			}
		}},
		{sequenceOverfitting, "a tenth of the data is lost", func(sc *sequence.Scenario, _ *sequence.Objective) {
			sc.Sequences -= sc.Sequences / 10
		}},
	} {
		t.Run(c.claim.name+"/"+c.name, func(t *testing.T) {
			sound := sequenceVerdicts(t, c.claim, nil)
			if slices.Contains(sound, experiments.Fail) || slices.Contains(sound, experiments.None) {
				t.Errorf("verdicts without the fault: %v", sound)
			}
			faulty := sequenceVerdicts(t, c.claim, func(sc *sequence.Scenario) { c.fault(sc, &sc.Objectives[0]) })
			if !slices.Contains(faulty, experiments.Fail) {
				t.Errorf("verdicts with the fault: %v", faulty)
			}
		})
	}
}

func TestFaultsInTheNetworkFailSegmentMemory(t *testing.T) {
	for _, c := range []struct {
		fault     string
		has, gets int // memory
	}{{"a leak across the boundaries", 0, 2}, {"a memory that is lost", 2, 0}} {
		l := &lab{ctx: t.Context(), seed: 1, sequenceFault: func(sc *sequence.Scenario) {
			sc.Objectives[0].Memory = c.gets
		}}
		if err := l.addNetwork(newSubject("hmm3"), c.has); err != nil || l.rows.one().Verdict != experiments.Fail {
			t.Errorf("%s: error %v, rows %+v", c.fault, err, l.rows)
		}
	}
}

// That all of networkTries miss is below the default alpha if one does less than 1 time in 20.
func TestOneNetworkNearlyAlwaysGetsBelowTheFloor(t *testing.T) {
	if os.Getenv("MLESIM_LONG") == "" {
		t.Skip("trains 60 networks; set MLESIM_LONG=1")
	}
	s, l, worst := newSubject("hmm3"), &lab{ctx: t.Context()}, 0.0
	for seed := range uint64(60) {
		q, err := l.lossesFrom(seed, 1, s.network(segmentLength), sequence.KL)
		if err != nil {
			t.Fatal(err)
		}
		worst = max(worst, q.Errors.Mean)
	}
	if t.Logf("the largest loss is %.3f", worst); !(worst < s.floorIn(sequence.XLNet, 0)) {
		t.Fail()
	}
}

// sequenceVerdicts returns the verdicts of the rows that have exact theory.
func sequenceVerdicts(t *testing.T, c claim, fault func(*sequence.Scenario)) (verdicts []experiments.Verdict) {
	l := &lab{ctx: t.Context(), trials: 1000, seed: 1, sequenceFault: fault}
	if _, err := c.gather(l); err != nil {
		t.Fatal(err)
	}
	result := experiments.Result{Study: experiments.Study{Alpha: 1e-6}, Rows: l.rows}
	result.Judge()
	for _, row := range result.Rows {
		if !row.Approximate {
			verdicts = append(verdicts, row.Verdict)
		}
	}
	return verdicts
}
