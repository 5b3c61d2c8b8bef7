package sim

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/memory"
	"github.com/mlesim/mlesim/sim/model"
)

const lanes = kernel.Lanes

// A population is what all samplers of one scenario share.
type population struct {
	Scenario
	engine         Engine
	noise          model.Noise
	curve          *model.Formula // nil for a polynomial
	powers         []float64      // the polynomial's coefficients
	sigma          float64
	x, mean        []float64 // nil when x is redrawn
	noiseKey, xKey kernel.Key
}

func newPopulation(s Scenario, seed uint64, engine Engine) (*population, error) {
	p := &population{Scenario: s, engine: engine, sigma: math.Sqrt(s.Beta), x: s.Points()}
	var err error
	if p.noise, err = model.ParseNoise(s.Noise); err != nil {
		return nil, err
	}
	if p.curve, err = s.formula(); err != nil {
		return nil, err
	}
	if p.curve == nil {
		p.powers, _ = s.terms()
	}
	prefix := ""
	if engine == Reference {
		prefix = "reference/"
	}
	p.noiseKey, p.xKey = kernel.NewKey(seed, s.N, prefix+s.Noise), kernel.NewKey(seed, s.N, prefix+"x")
	if !p.redrawn() {
		p.mean, err = s.Mean(p.x)
	}
	return p, err
}

// probeRange looks for a fault in the true curve where redrawn x may fall.
func (s Scenario) probeRange() (err error) {
	if s.Design == model.Uniform {
		_, err = s.Mean(model.Chebyshev.Points(101, s.XRange[0], s.XRange[1]))
	}
	return err
}

func (p *population) redrawn() bool { return p.Design == model.Uniform }

// A Sampler gives the very data sets that a simulation fits. A trial's noise
// depends only on the seed, n, the noise law, the engine and the trial's number.
type Sampler struct {
	of           *population
	width        int // the trials that are drawn at once
	streams      kernel.Streams
	stream       stream
	row          []float64 // one trial's draws through distuv; nil if the kernels draw
	evaluator    *model.Evaluator
	first, count int64

	// One batch of trials, interleaved as the kernels want them. With x fixed,
	// z holds the unit noise; with x redrawn, it holds y.
	z, laneX, laneMean []float64
	laneColumns        [][]float64
	// One trial.
	trialX, trialY []float64
}

// NewSampler returns a Sampler for use in one goroutine. One that would not fit
// in memory gives a [*memory.Error].
func NewSampler(s Scenario, seed uint64, engine Engine) (*Sampler, error) {
	s, err := s.Resolve()
	if err = cmp.Or(err, engine.check()); err != nil {
		return nil, err
	}
	need := memory.Need{
		Bytes: s.populationBytes() + s.samplerBytes(engine, lanes, true), What: "drawing the data", Fix: "use fewer observations",
	}
	if err := need.Reserve(); err != nil {
		return nil, err
	}
	p, err := newPopulation(s, seed, engine)
	if err = cmp.Or(err, s.probeRange()); err != nil {
		return nil, err
	}
	return p.newSampler(lanes), nil
}

func (p *population) newSampler(width int) *Sampler {
	s := &Sampler{of: p, width: width, streams: kernel.NewStreams(width), z: make([]float64, p.N*width)}
	if p.engine == Reference || !p.noise.IsNormal() {
		s.row = make([]float64, p.N)
	}
	if !p.redrawn() {
		return s
	}
	s.laneX = make([]float64, p.N*width)
	if p.curve != nil {
		s.evaluator = p.curve.NewEvaluator()
		s.laneMean, s.laneColumns = make([]float64, p.N*width), [][]float64{s.laneX}
	}
	return s
}

// Trial returns the data of one trial, counted from 0. They are valid until
// the next call, and must not be changed.
func (s *Sampler) Trial(trial int64) (fit.Data, error) {
	if trial < 0 {
		return fit.Data{}, fmt.Errorf("there is no trial %d: count them from 0", trial)
	}
	if trial < s.first || trial >= s.first+s.count {
		if err := s.draw(trial - trial%int64(s.width)); err != nil {
			return fit.Data{}, err
		}
	}
	return s.lane(int(trial - s.first)), nil
}

// draw fills the lanes with the batch of trials that starts at first.
func (s *Sampler) draw(first int64) error {
	s.first, s.count = first, int64(s.width)
	if s.row == nil {
		s.streams.Normals(s.of.noiseKey, first, s.z)
	} else {
		s.fill(s.z, s.of.noiseKey, s.of.noise.Draw)
	}
	if !s.of.redrawn() {
		return nil
	}
	if s.of.engine != Reference {
		s.streams.Uniforms(s.of.xKey, first, s.of.XRange[0], s.of.XRange[1], s.laneX)
	} else {
		s.fill(s.laneX, s.of.xKey, s.of.drawX)
	}
	if s.of.curve == nil {
		kernel.Polynomial(s.of.powers, s.of.sigma, s.laneX, s.z)
		return nil
	}
	s.evaluator.Values(s.laneMean, s.laneColumns, s.of.W)
	for i, mean := range s.laneMean {
		s.z[i] = math.FMA(s.of.sigma, s.z[i], mean)
	}
	if err := checkCurve(s.laneX, s.laneMean); err != nil {
		s.count = 0
		return err
	}
	return nil
}

// fill draws each lane from its own trial's stream.
func (s *Sampler) fill(dst []float64, key kernel.Key, draw func([]float64, rand.Source)) {
	for lane := range s.width {
		draw(s.row, s.stream.start(key, s.first+int64(lane)))
		for i, v := range s.row {
			dst[i*s.width+lane] = v
		}
	}
}

func (p *population) drawX(dst []float64, src rand.Source) {
	law := distuv.Uniform{Min: p.XRange[0], Max: p.XRange[1], Src: src}
	for i := range dst {
		dst[i] = law.Rand()
	}
}

// lane gathers one trial of the batch that was drawn last.
func (s *Sampler) lane(lane int) fit.Data {
	if s.trialY == nil {
		s.trialX, s.trialY = s.of.x, make([]float64, s.of.N)
		if s.of.redrawn() {
			s.trialX = make([]float64, s.of.N)
		}
	}
	for i := range s.trialY {
		if at := i*s.width + lane; s.laneX != nil {
			s.trialX[i], s.trialY[i] = s.laneX[at], s.z[at]
		} else {
			s.trialY[i] = math.FMA(s.of.sigma, s.z[at], s.of.mean[i])
		}
	}
	return s.of.toFit(s.trialX, s.of.MoreX, s.trialY)
}

// toFit joins a trial's columns with the curve to fit to them.
func (p *population) toFit(x []float64, moreX [][]float64, y []float64) fit.Data {
	d := fit.Data{X: x, Y: y, NoIntercept: p.NoIntercept}
	if len(moreX) > 0 {
		d.MoreX = moreX
	}
	if p.Model != "" {
		d.Model, d.Start = p.curve, p.W
	} else {
		d.Degree = *p.Degree
	}
	return d
}
