package information

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/mlesim/mlesim/sim/sequence"
)

var everyPosition = []int{0, 1, 2, 3, 4}

func builtin(t *testing.T, name string) Law {
	t.Helper()
	d, _ := sequence.Builtin(name)
	s, err := sequence.NewSource(d)
	if err != nil {
		t.Fatal(err)
	}
	return Law{s.Tokens(), s.Length(), s.Joint()}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

type maskedValues struct {
	Mask        []int
	Size        int
	Joint       float64 `json:"joint_loss"`
	Independent float64 `json:"independent_loss"`
	Total       float64 `json:"total_correlation"`
}

// exact is what an enumeration in numpy found for one source.
type exact struct {
	Entropy  float64
	Variance float64 `json:"log_prob_variance"`
	Subsets  []struct {
		Positions []int
		Entropy   float64
	} `json:"subset_entropy"`
	Chain struct {
		Order, Sequence []int
		LogProb         float64   `json:"log_prob"`
		Logs            []float64 `json:"log_conditionals"`
		Entropies       []float64 `json:"conditional_entropies"`
	} `json:"chain_rule"`
	Truncated []struct {
		K     int
		KL    float64
		Terms []float64
	} `json:"truncated_context"`
	Masked []maskedValues
	BySize []maskedValues `json:"masked_by_size"`
	Orders []struct {
		K              int
		Sequence       []int
		Mean, Variance float64
		LogMean        float64 `json:"log_mean_prob"`
		KL             float64 `json:"expected_kl"`
		Within         float64 `json:"expected_variance"`
		Between        float64 `json:"variance_of_mean"`
		Estimators     []struct {
			K       float64
			With    float64 `json:"variance_with_replacement"`
			Without float64 `json:"variance_without_replacement"`
		}
	} `json:"order_sampling"`
	Views  map[string]float64 `json:"position_information"`
	Tables []struct {
		K      int
		Params float64
		Sizes  []struct {
			N      int
			Excess float64 `json:"excess_kl_add_half"`
			Gain   float64 `json:"train_gain_mle"`
			Empty  float64 `json:"expected_empty_cells"`
		} `json:"by_sample_size"`
	} `json:"count_tables"`
}

func TestMatchesEnumerationInNumpy(t *testing.T) {
	root := os.Getenv("MLESIM_REFERENCE")
	if root == "" {
		t.Skip("MLESIM_REFERENCE does not name the reference data")
	}
	data, err := os.ReadFile(filepath.Join(root, "sequence", "sources.json"))
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Sources map[string]struct {
			Joint []float64
			Exact exact
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	var written struct{ Sources map[string]json.RawMessage }
	if err := json.Unmarshal(data, &written); err != nil {
		t.Fatal(err)
	}
	for _, name := range sequence.BuiltinNames() {
		t.Run(name, func(t *testing.T) {
			if !floats.EqualApprox(jointOfFile(t, written.Sources[name]), file.Sources[name].Joint, 1e-15) {
				t.Error("the joint law of the source, read as a file, differs")
			}
			l, want := builtin(t, name), file.Sources[name]
			if !floats.EqualApprox(l.Joint, want.Joint, 1e-15) {
				t.Fatal("the joint law differs")
			}
			e := want.Exact
			if slices.Contains([]int{len(e.Subsets), len(e.Chain.Order), len(e.Truncated), len(e.Masked), len(e.BySize), len(e.Orders), len(e.Views), len(e.Tables)}, 0) {
				t.Fatal("a part of the reference is missing")
			}
			e.checkEntropies(t, l)
			e.checkMasks(t, l)
			e.checkOrders(t, l)
			e.checkViews(t, l)
			e.checkTables(t, l)
		})
	}
}

// jointOfFile reads a source of the reference, which states the length once for all.
func jointOfFile(t *testing.T, text []byte) []float64 {
	t.Helper()
	d, err := sequence.ReadDefinition(bytes.NewReader(append([]byte(`{"length": 5,`), text[1:]...)), func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	s, err := sequence.NewSource(d)
	if err != nil {
		t.Fatal(err)
	}
	return s.Joint()
}

func logMarginal(l Law, s Set) []float64 {
	v := make([]float64, len(l.Joint))
	l.addLogMarginal(v, 1, s)
	return v
}

func (e exact) checkEntropies(t *testing.T, l Law) {
	near(t, "entropy", l.Entropy(l.all()), e.Entropy, 1e-12)
	near(t, "variance of log p", stat.PopVariance(logMarginal(l, l.all()), l.Joint), e.Variance, 1e-12)
	for _, s := range e.Subsets {
		near(t, fmt.Sprint("entropy of ", s.Positions), l.Entropy(SetOf(s.Positions...)), s.Entropy, 1e-12)
	}
	x := combin.IdxFor(e.Chain.Sequence, []int{3, 3, 3, 3, 3})
	for step, j := range e.Chain.Order {
		before := SetOf(e.Chain.Order[:step]...)
		near(t, "conditional entropy", l.ConditionalEntropy(SetOf(j), before), e.Chain.Entropies[step], 1e-12)
		near(t, "log conditional", logMarginal(l, before|SetOf(j))[x]-logMarginal(l, before)[x], e.Chain.Logs[step], 1e-12)
	}
	for _, c := range e.Truncated {
		near(t, "truncated floor", Model{l, everyPosition, false, c.K, Segments{}}.Floor(), c.KL, 1e-12)
		for i, term := range l.Forgotten(c.K) {
			near(t, "forgotten information", term, c.Terms[i], 1e-12)
		}
	}
}

func (e exact) checkMasks(t *testing.T, l Law) {
	for _, m := range e.Masked {
		near(t, "joint loss", l.ConditionalEntropy(l.all(), l.all()&^SetOf(m.Mask...)), m.Joint, 1e-12)
		near(t, "total correlation", l.TotalCorrelation(m.Mask), m.Total, 1e-12)
		near(t, "masked floor", Model{Law: l, Predicted: m.Mask}.Floor(), m.Independent-m.Joint, 1e-12)
	}
	for _, m := range e.BySize {
		var floors []float64
		for _, mask := range combin.Combinations(l.Length, m.Size) {
			floors = append(floors, l.TotalCorrelation(mask))
		}
		near(t, "mean total correlation", stat.Mean(floors, nil), m.Total, 1e-12)
	}
}

func (e exact) checkOrders(t *testing.T, l Law) {
	for _, o := range e.Orders {
		m := Model{l, everyPosition, true, o.K, Segments{}}
		logs := m.LossByOrder(o.Sequence)
		floats.Scale(-1, logs)
		floats.AddConst(math.Log(l.Joint[combin.IdxFor(o.Sequence, []int{3, 3, 3, 3, 3})]), logs)
		near(t, "mean over orders", stat.Mean(logs, nil), o.Mean, 1e-12)
		near(t, "variance over orders", stat.PopVariance(logs, nil), o.Variance, 1e-12)
		for _, e := range o.Estimators {
			variance := stat.PopVariance(logs, nil) / e.K
			near(t, "variance of K orders", variance, e.With, 1e-12)
			near(t, "variance of K different orders", variance*(120-e.K)/119, e.Without, 1e-12)
		}
		near(t, "log mean probability", floats.LogSumExp(logs)-math.Log(120), o.LogMean, 1e-12)
		near(t, "floor over orders", m.Floor(), o.KL, 1e-12)
		_, within, _ := m.OrderVariance()
		near(t, "expected variance", within, o.Within, 1e-12)
		means := logMarginal(l, l.all())
		floats.Sub(means, m.losses())
		near(t, "variance of the mean", stat.PopVariance(means, l.Joint), o.Between, 1e-12)
	}
}

// attentionOnly is the view of a network whose positions only weigh attention,
// which is blind to them among tokens that are all equal.
func attentionOnly(state []byte, target int) string {
	seen := bytes.ReplaceAll(state, []byte{Hidden}, nil)
	if len(seen) > 0 && slices.Min(seen) == slices.Max(seen) {
		return string(seen[:1])
	}
	return RelativePositions(state, target)
}

func (e exact) checkViews(t *testing.T, l Law) {
	for name, view := range map[string]View{
		"absolute": AllPositions, "relative": RelativePositions, "relative_attention": attentionOnly,
		"no_target_position": NoTargetPosition, "none": NoPositions,
	} {
		loss, _ := l.ViewLoss(view)
		near(t, "loss with view "+name, loss, e.Views[name], 1e-12)
	}
}

func (e exact) checkTables(t *testing.T, l Law) {
	for _, c := range e.Tables {
		m := Model{l, everyPosition, false, c.K, Segments{}}
		near(t, "parameters", m.Parameters(), c.Params, 0)
		for _, s := range c.Sizes {
			near(t, fmt.Sprintf("excess at k=%d N=%d", c.K, s.N), m.Excess(s.N), s.Excess, 1e-5*s.Excess)
			gain := 0.0
			for _, f := range m.factors() {
				for _, p := range l.marginal(f.set) {
					n := float64(s.N)
					gain += f.power * binomialMean(s.N, min(p, 1), func(c float64) float64 { return c / n * math.Log(max(c, 1)/(n*p)) })
				}
			}
			near(t, "training gain", gain, s.Gain, 1e-5*s.Gain)
			empty := 0.0
			for target := range l.Length {
				for _, p := range l.marginal(SetOf(everyPosition[max(0, target-c.K) : target+1]...)) {
					empty += math.Pow(1-p, float64(s.N))
				}
			}
			near(t, "empty cells", empty, s.Empty, 1e-5*s.Empty+1e-13)
		}
	}
}
