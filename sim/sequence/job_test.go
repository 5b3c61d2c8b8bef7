package sequence

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/tally"
)

var (
	autoregressive = Objective{Name: "autoregressive", Context: 5}
	masked         = Objective{Name: "masked", Predicted: []int{1, 3}}
	permutation    = Objective{Name: "permutation", Shuffled: true, Context: 5}
)

func runTrials(ctx context.Context, t testing.TB, sc Scenario, first, count int64) (tally.Set, error) {
	t.Helper()
	j, err := sc.Job(1, first+count)
	if err != nil {
		t.Fatal(err)
	}
	newWorker, _ := j.Open()
	return newWorker().Run(ctx, first, count)
}

func mean(t testing.TB, sc Scenario, trials int64, estimator, target string) float64 {
	t.Helper()
	set, err := runTrials(context.Background(), t, sc, 0, trials)
	if err != nil {
		t.Fatal(err)
	}
	return set.Find(estimator, target).Errors.Mean
}

func TestATrialDependsOnNothingBeforeOrBesideIt(t *testing.T) {
	limited := Objective{Name: "limited", Shuffled: true, Context: 1}
	for _, learner := range []Learner{Table, XLNet} {
		sc := Scenario{Source: builtin(t, "hmm3"), Objectives: []Objective{masked, permutation, limited}, Learner: learner, Sequences: 20, Orders: 2, Epochs: 1}
		j, _ := sc.Job(1, 2)
		newWorker, _ := j.Open()
		w := newWorker()
		first, _ := w.Run(t.Context(), 0, 1)
		second, _ := w.Run(t.Context(), 1, 1)
		sc.Objectives = []Objective{limited}
		alone, _ := runTrials(t.Context(), t, sc, 1, 1)
		for _, target := range []string{KL, Floor} {
			got := second.Find("limited", target).Errors
			if got != alone.Find("limited", target).Errors || got == first.Find("limited", target).Errors {
				t.Errorf("%s %s: trial 1 changed with its company, or repeats trial 0", learner, target)
			}
		}
	}
}

func TestDrawsAreFrozen(t *testing.T) {
	j := &job{Scenario: Scenario{Sequences: 6}, seed: 1}
	data, orders := newStream(j, "sequence"), newStream(j, "sequence/orders")
	var d sample
	d.draw(builtin(t, "hmm3"), 6, data.start(7))
	got := fmt.Sprint(d.list(), permutation.factorize(5).drawOrders(2, orders.start(7)))
	if want := "[85 58 121 121 121 159] [[4 0 3 2 1] [0 2 4 1 3]]"; got != want {
		t.Errorf("drew %s, want %s", got, want)
	}
}

// The table learner must be the estimate that it says it is, scored by the definition of KL.
func TestTableScoreByHand(t *testing.T) {
	s, _ := parse(`{"kind": "markov", "length": 2, "initial": [0.4, 0.6], "transition": [[0.5, 0.5], [0, 1]]}`)
	sc := Scenario{Source: s, Objectives: []Objective{autoregressive}, Learner: Table, Sequences: 3, Fixed: []int{0, 1}}
	want := 0.2*math.Log(0.2/(7.0/8*1/8)) + 0.2*math.Log(0.2/(7.0/8*7/8)) + 0.6*math.Log(0.6/(1.0/8*1/2))
	if got := mean(t, sc, 1, "autoregressive", KL); math.Abs(got-want) > 1e-14 {
		t.Errorf("kl = %v, want %v", got, want)
	}
}

func TestTermsOfAllOrders(t *testing.T) {
	for context := range 5 {
		f := Objective{Predicted: []int{4, 1, 0, 3}, Shuffled: true, Context: context}.factorize(6)
		want := map[term]float64{}
		for _, w := range f.termsOf(f.allOrders()) {
			want[w.term] = w.weight
		}
		terms := f.allTerms()
		if len(terms) != len(want) || len(terms) != f.countTerms() {
			t.Fatalf("context %d: %d terms, counted %d, want %d", context, len(terms), f.countTerms(), len(want))
		}
		for _, w := range terms {
			if math.Abs(w.weight-want[w.term]) > 1e-14 {
				t.Errorf("context %d: %+v should weigh %v", context, w, want[w.term])
			}
		}
	}
}

// Here the network reads whole sequences, as in training, so a token that it
// should not see would show. The quick score hides such tokens, and must agree.
func TestNetworkIsADistributionWithItsStatedContext(t *testing.T) {
	s := builtin(t, "markov2")
	l, rng := newNetworkLearner(s), rand.NewPCG(1, 2)
	l.net.Randomize(rand.New(rng))
	partial := Objective{Predicted: []int{0, 1, 3, 4}, Shuffled: true, Context: 1}
	for _, o := range []Objective{autoregressive, masked, permutation, partial, {Context: 2}} {
		f := o.factorize(s.length)
		for _, order := range f.drawOrders(2, rng) {
			total, loss := 0.0, 0.0
			type sight struct{ step, cell int }
			answers := map[sight]float64{}
			var tables []*table
			for step := range order {
				tables = append(tables, s.newTable(f.term(order, step)))
			}
			for x, p := range s.joint {
				logs := l.logQ(f, int32(x), order)
				for step, logQ := range logs {
					key := sight{step, int(tables[step].cell(int32(x)))}
					if earlier, met := answers[key]; met && math.Abs(earlier-logQ) > 1e-12 {
						t.Fatalf("%+v, order %v: step %d depends on a token outside its context", o, order, step)
					}
					answers[key] = logQ
				}
				sum := floats.Sum(logs)
				total, loss = total+math.Exp(sum), loss-p*sum
			}
			quick, _ := l.loss(t.Context(), f, order)
			if want := float64(power(s.tokens, f.given.size())); math.Abs(total-want) > 1e-11 || math.Abs(quick-loss) > 1e-12 {
				t.Errorf("%+v, order %v: total probability %v, want %v; loss %v, want %v", o, order, total, want, quick, loss)
			}
		}
	}
}

// logQ is the log probability of each token of x, in order.
func (l *networkLearner) logQ(f factorization, x int32, order []int) (logs []float64) {
	all := l.predict(f, []int32{x}, order)
	tokens := make([]int, l.source.length)
	spell(tokens, int(x), l.source.tokens)
	for step, i := range order {
		logs = append(logs, all[step*l.source.tokens+tokens[i]])
	}
	return logs
}

func TestNetworkLearnsDependence(t *testing.T) {
	sc := Scenario{Source: builtin(t, "hmm3"), Objectives: []Objective{permutation}, Learner: XLNet, Sequences: 4000, Orders: 8, Epochs: 1}
	// No model of independent tokens gets below 0.504 on this source.
	if kl := mean(t, sc, 1, "permutation", KL); !(kl > 0 && kl < 0.25) {
		t.Errorf("kl = %v", kl)
	}
}

func TestNetworkNearsTheSource(t *testing.T) {
	if os.Getenv("MLESIM_LONG") == "" {
		t.Skip("trains for a quarter of a minute; set MLESIM_LONG=1")
	}
	sc := Scenario{Source: builtin(t, "hmm3"), Objectives: []Objective{permutation}, Learner: XLNet, Sequences: 30000, Epochs: 1}
	if perToken := mean(t, sc, 3, "permutation", KL) / 5; !(perToken < 0.005) {
		t.Errorf("%v nats per token from the source", perToken)
	}
}

func TestATrialStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	l, f := newNetworkLearner(builtin(t, "hmm3")), permutation.factorize(5)
	var d sample
	d.draw(l.source, 100, rand.NewPCG(1, 2))
	_, scoring := l.loss(ctx, f, f.predicted)
	_, running := runTrials(ctx, t, Scenario{Source: l.source, Objectives: []Objective{masked}, Learner: Table, Sequences: 1}, 0, 1)
	for _, err := range []error{l.train(ctx, f, &d, 1, rand.NewPCG(1, 2)), scoring, running} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("error %v", err)
		}
	}
}

func TestBadScenariosAreRefused(t *testing.T) {
	long, _ := parse(`{"kind": "markov", "length": 14, "transition": [[0.5, 0.5]]}`)
	for want, spoil := range map[string]func(*Scenario){
		"no objective":        func(sc *Scenario) { sc.Objectives = nil },
		"given twice":         func(sc *Scenario) { sc.Objectives[1] = masked },
		"unknown learner":     func(sc *Scenario) { sc.Learner = "bert" },
		"limit of 10 million": func(sc *Scenario) { sc.Sequences = 1e7 + 1 },
		"orders is -1":        func(sc *Scenario) { sc.Orders = -1 },
		"epochs is 0":         func(sc *Scenario) { sc.Learner = XLNet },
		"has 0 to 4":          func(sc *Scenario) { sc.Objectives[0].Predicted = []int{5} },
		"position 1 twice":    func(sc *Scenario) { sc.Objectives[0].Predicted = []int{1, 1} },
		"context is -1":       func(sc *Scenario) { sc.Objectives[1].Context = -1 },
		"exact learner":       func(sc *Scenario) { sc.Objectives[1].View = NoPositions },
		"is no sequence":      func(sc *Scenario) { sc.Fixed = []int{0, 1, 2, 3, 0} },
		"segment is -1":       func(sc *Scenario) { sc.Objectives[0].Segment = -1 },
		"memory is -1":        func(sc *Scenario) { sc.Objectives[0].Memory = -1 },
		"give segment too":    func(sc *Scenario) { sc.Objectives[0].Memory = 1 },
		`study "masked"`:      func(sc *Scenario) { sc.Objectives[0].Segment = 2 },
		`study "permutation"`: func(sc *Scenario) { sc.Objectives[1].Segment = 2 },
		"segment and context": func(sc *Scenario) { sc.Objectives[0] = Objective{Segment: 2, Context: 3} },
		"sample some":         func(sc *Scenario) { sc.Source = long },
	} {
		sc := Scenario{Source: builtin(t, "hmm3"), Objectives: []Objective{masked, permutation}, Learner: Table, Sequences: 10}
		spoil(&sc)
		if err := sc.check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func BenchmarkTraining(b *testing.B) {
	l, rng := newNetworkLearner(builtin(b, "hmm3")), rand.NewPCG(1, 2)
	var d sample
	d.draw(l.source, 1600, rng)
	for b.Loop() {
		l.train(b.Context(), permutation.factorize(5), &d, 1, rng)
	}
	b.ReportMetric(float64(b.N*d.size)/b.Elapsed().Seconds(), "sequences/s")
}

func BenchmarkTableTrial(b *testing.B) {
	sc := Scenario{Source: builtin(b, "hmm3"), Objectives: []Objective{autoregressive, masked, permutation}, Learner: Table, Sequences: 1000}
	mean(b, sc, int64(b.N), "masked", KL)
}
