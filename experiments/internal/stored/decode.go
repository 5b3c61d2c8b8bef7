package stored

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/footprint"
	"github.com/mlesim/mlesim/experiments/internal/jsonstream"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
)

// decode does the work of json.Unmarshal, but takes every long list one item at a
// time: those of a large study run to hundreds of megabytes. After an error, p
// holds the keys that came before it.
func (p *Packed) decode(d *jsonstream.Decoder) error {
	var rest jsonstream.Rest
	err := d.Object("it", func(key string) error {
		switch key {
		case "study":
			return p.decodeStudy(d)
		case "comparison":
			return p.decodeComparison(d)
		case "outcomes":
			return jsonstream.Items(d, "its outcomes", &p.Head.Outcomes)
		case "pictures":
			return jsonstream.Items(d, "its pictures", &p.Head.Pictures)
		case "rows":
			return p.decodeRows(d)
		}
		return rest.Add(d, key)
	})
	return cmp.Or(err, json.Unmarshal(rest.Text(), &p.Head))
}

// decodeStudy lets scenarios share their points, as those of a fresh grid do.
func (p *Packed) decodeStudy(d *jsonstream.Decoder) error {
	study := &p.Head.Study
	var rest jsonstream.Rest
	var text json.RawMessage
	var last sim.Scenario
	scenario := func() error {
		var s sim.Scenario
		if err := d.Decode(&text); err != nil {
			return err
		}
		err := p.decodeSettings(text, &s)
		if sameBits(s.X, last.X) && slices.EqualFunc(s.MoreX, last.MoreX, sameBits) {
			s.X, s.MoreX = last.X, last.MoreX
		}
		study.Scenarios, last = append(study.Scenarios, s), s
		return err
	}
	err := d.Object("its study", func(key string) error {
		if key == "scenarios" {
			return d.List("its scenarios", scenario)
		}
		return rest.Add(d, key)
	})
	return cmp.Or(err, p.decodeSettings(rest.Text(), study))
}

func sameBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
}

// decodeSettings reads a part of the study, and notes a key that it does not know.
func (p *Packed) decodeSettings(text []byte, into any) error {
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	err := strict.Decode(into)
	if err == nil {
		return nil
	}
	p.UnknownSetting = cmp.Or(p.UnknownSetting, err)
	return json.Unmarshal(text, into)
}

func (p *Packed) decodeComparison(d *jsonstream.Decoder) error {
	var rest jsonstream.Rest
	var c result.Comparison
	err := d.Object("its comparison", func(key string) error {
		p.Head.Comparison = &c
		if key == "changes" {
			return jsonstream.Items(d, "its changes", &c.Changes)
		}
		return rest.Add(d, key)
	})
	return cmp.Or(err, json.Unmarshal(rest.Text(), &c))
}

func (p *Packed) decodeRows(d *jsonstream.Decoder) error {
	type fields result.Row
	var stored struct {
		fields
		Scenario json.RawMessage `json:"scenario"`
	}
	var unread result.Row // what a row holds before its keys are read
	if err := unread.UnmarshalJSON([]byte("{}")); err != nil {
		return err
	}
	var label result.Label
	var labelText []byte
	p.rows = &packedRows{checks: map[int][]result.Check{}}
	places := map[wording]int32{}
	return d.RequiredList("its rows", func() error {
		stored.fields, stored.Scenario = fields(unread), stored.Scenario[:0]
		if err := d.Decode(&stored); err != nil {
			return err
		}
		if !bytes.Equal(stored.Scenario, labelText) {
			label, labelText = nil, bytes.Clone(stored.Scenario)
			if len(labelText) > 0 {
				if err := label.UnmarshalJSON(labelText); err != nil {
					return err
				}
			}
		}
		row := result.Row(stored.fields)
		row.Scenario = label
		upgrade(&row)
		p.rows.add(&row, places)
		d.Ahead += footprint.Row
		return nil
	})
}
