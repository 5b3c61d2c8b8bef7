// Package footprint estimates the memory of a study from the counts of what it holds.
// Its sizes are in bytes. Those that no type fixes were measured, and a test of
// cmd/mlesim under MLESIM_LONG holds them against real runs.
package footprint

import (
	"math/bits"

	"github.com/mlesim/mlesim/experiments/internal/jsonstream"
	"github.com/mlesim/mlesim/sim/memory"
	"github.com/mlesim/mlesim/sim/schedule"
)

const (
	// Row is the size of a result.Row.
	Row = 232
	// ComparedRow adds its Change, and its share of the count of tests.
	ComparedRow = Row + 48 + 16
	// packedRow is a row of a stored.Packed, and its entry in the index of a comparison.
	packedRow = 56 + 12
	// wording is that of a packed row, of which later scenarios add few.
	wording = 500
	// answer is a known answer in one scenario, with the checks that it gives a row.
	answer = 600

	// plannedScenario is a job with its label and theory. heldScenario is the part of
	// a scenario that stays in the result, apart from its rows.
	plannedScenario = 2000
	heldScenario    = 1200
	// pageRow and pageScenario are what the tables, plots and sentences of a page take.
	// Their copies of rows are large blocks, so they leave gaps, which are counted too.
	pageRow      = 90
	pageScenario = 5500

	// numberText is a float64 in JSON, and scenarioText a scenario without points of its own.
	numberText   = 20
	scenarioText = 100
)

// Unpacked returns the memory of the rows of a result, and of a page about them.
func Unpacked(rows, scenarios int64, hasAnswers bool) int64 {
	bytes := rows*(Row+pageRow) + scenarios*pageScenario
	if hasAnswers {
		bytes += rows * Row // the page has a copy without them
	}
	return bytes
}

// A Scenario is what decides the memory of one.
type Scenario struct {
	Job  schedule.Plan
	Rows int64
	// Answers counts the known answers that may apply to it.
	Answers int64
	// Held is the memory that its plan takes beyond the usual, and Theory what
	// working out its theory takes for a moment.
	Held, Theory int64
	// Points counts the numbers that it spells out in JSON, and Plotted those of its plots.
	Points, Plotted int64
}

// An Estimate sums up scenarios, and gives the memory of each way to use their study.
type Estimate struct {
	jobs                        []schedule.Plan
	rows, held, points, plotted int64
	answers                     int64
	// tallies are those of a finished run, loose those of any part of one, and totals their sums.
	tallies, loose, totals int64
	// most holds the greatest of each count.
	most Scenario
	// scale is the number of scenarios over those that were summed.
	scale float64
}

// Of sums up count scenarios. It returns nil if describe fails on one. Once some of
// them show that the rows alone will not fit, they stand for the rest, so that a study
// far too large is refused at once.
func Of(count int, describe func(i int) (Scenario, error)) *Estimate {
	// A prime stride, above any count, spreads the first scenarios over every list of a grid.
	const stride, checkEvery, fairSample = 104_729, 100, 2000
	e := &Estimate{}
	for k := 1; k <= count; k++ {
		sc, err := describe(int(int64(k) * stride % int64(count)))
		if err != nil {
			return nil
		}
		e.add(sc)
		e.scale = float64(count) / float64(k)
		// A small sample may overstate the rest, and so counts for less.
		trust := min(float64(k)/fairSample, 1)
		least := memory.Need{Bytes: int64(max(trust*e.scale, 1) * float64(e.rows*Row))}
		isDue := k%fairSample == 0 || k < fairSample && k%checkEvery == 0
		if isDue && !least.Fits() {
			break
		}
	}
	return e
}

func (e *Estimate) add(sc Scenario) {
	job := sc.Job
	e.jobs = append(e.jobs, job)
	e.rows += sc.Rows
	e.held += plannedScenario + sc.Held + sc.Answers*answer
	e.answers += sc.Answers
	e.points += sc.Points
	e.plotted += sc.Plotted

	// A tree has a set for each binary digit 1 in its whole blocks, and one for the rest.
	whole := uint64(job.Trials / job.Block)
	sets := int64(bits.OnesCount64(whole)) + min(job.Trials%job.Block, 1)
	e.tallies += sets*job.TallyBytes + job.SampleBytes
	e.loose += max(sets, int64(bits.Len64(whole)))*job.TallyBytes + job.SampleBytes
	e.totals += job.TallyBytes
	firstSet := job.Block << bits.Len64(whole) / 2
	if sets > 1 && firstSet < job.SampledTrials {
		e.totals += job.SampleBytes // the total joins the samples of several sets
	}

	e.most.Rows = max(e.most.Rows, sc.Rows)
	e.most.Theory = max(e.most.Theory, sc.Theory)
	e.most.Points = max(e.most.Points, sc.Points)
	e.most.Plotted = max(e.most.Plotted, sc.Plotted)
}

// A demand is memory in two parts, for the sake of advice: that which grows with the
// number of scenarios, and that which the largest of them sets.
type demand struct{ all, largest int64 }

// need takes the greatest demand of stages that follow each other.
func (e *Estimate) need(what string, stages ...demand) memory.Need {
	n := memory.Need{What: what}
	for _, d := range stages {
		all := int64(e.scale * float64(d.all))
		if all+d.largest <= n.Bytes {
			continue
		}
		n.Bytes, n.Fix = all+d.largest, "split it into studies of fewer scenarios or estimators"
		if d.largest > all || len(e.jobs) == 1 {
			n.Fix = "use fewer observations, coefficients or estimators"
		}
	}
	return n
}

func (e *Estimate) scenarios() int64 { return int64(len(e.jobs)) }

// head is the memory of a result apart from its rows and plots.
func (e *Estimate) head() int64 { return e.scenarios()*heldScenario + e.answers*answer }

// piece is the memory of the longest text that is written or read at once.
func (e *Estimate) piece() int64 {
	return jsonstream.Copies * numberText * max(e.most.Points, e.most.Plotted)
}

// studyText is the memory of the study's own text, which a checkpoint or a shard holds whole.
func (e *Estimate) studyText() int64 {
	return (jsonstream.Copies + 1) * (e.scenarios()*scenarioText + e.points*numberText)
}

// tabulating turns tallies into a result.
func (e *Estimate) tabulating() demand {
	return demand{e.held + e.totals + e.rows*Row, e.most.Theory + 8*e.plotted}
}

// running adds the jobs and their tallies to tabulating. The jobs are over by then,
// but the rows need one large block, which the space that they free may not hold.
func (e *Estimate) running(workers int, tallies int64) demand {
	d := e.tabulating()
	return demand{d.all + tallies, max(d.largest, schedule.WorkingMemory(e.jobs, workers)+8*e.plotted)}
}

// showing writes the result.
func (e *Estimate) showing() demand {
	return demand{e.head() + Unpacked(e.rows, e.scenarios(), e.answers > 0), 8*e.plotted + e.piece()}
}

// Run is the need of a run, and of writing its result in any format.
func (e *Estimate) Run(workers int) memory.Need {
	return e.need("the study", e.running(workers, e.tallies), e.showing())
}

// Stored is the need of a run that is saved and resumed, or cut into shards and merged.
// Either holds its tallies twice.
func (e *Estimate) Stored(workers int) memory.Need {
	return e.need("with its stored tallies, the study", e.running(workers, 2*e.loose+e.studyText()), e.showing())
}

// Tabulate is the need of a result from tallies that are at hand.
func (e *Estimate) Tabulate() memory.Need {
	d := e.tabulating()
	d.all += e.studyText() / 2
	return e.need("the study", d, e.showing())
}

// Compare is the need of reading two stored results of the study, and comparing them.
func (e *Estimate) Compare() memory.Need {
	return e.need("comparing two saved results of the study", demand{
		all:     2*(e.head()+e.rows*packedRow) + e.rows*ComparedRow,
		largest: 2*(e.most.Rows*wording+8*e.most.Points+10*e.plotted) + e.piece(),
	})
}
