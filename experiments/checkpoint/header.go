package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"runtime"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/schedule"
)

// A Header says what stored tallies are of, and what made them.
type Header struct {
	// Shard and Shards are 0 for a study that is not split.
	Shard  int `json:"shard"`
	Shards int `json:"shards"`
	// Version and Platform are those of the program.
	Version  string `json:"version"`
	Platform string `json:"platform"`
	// Workers and Seconds say what the tallies took, over all runs that made them.
	Workers int     `json:"workers"`
	Seconds float64 `json:"seconds"`
	// Study is the resolved study, as in a result.
	Study json.RawMessage `json:"study"`

	format int // the version of the file's format
}

const platform = runtime.GOOS + "/" + runtime.GOARCH

// NewHeader returns the header that this program gives a shard of the study.
func NewHeader(p *experiments.Prepared, shard schedule.Shard) (Header, error) {
	study, err := json.Marshal(p.Study())
	return Header{
		Shard: shard.Index, Shards: shard.Count,
		Version: experiments.Version(), Platform: platform,
		Study: study, format: p.Study().FormatVersion(),
	}, err
}

// CheckShard returns an error unless a study can have that shard.
func CheckShard(shard schedule.Shard) error {
	switch {
	case shard.Index < 1 || shard.Index > shard.Count:
		return fmt.Errorf("there is no shard %d of %d: count them from 1 to %[2]d", shard.Index, shard.Count)
	case shard.Count > 100_000:
		return fmt.Errorf("%d shards are past the limit of 100,000: use fewer", shard.Count)
	}
	return nil
}

// part returns the share of the study that the tallies are of.
func (h Header) part() schedule.Shard { return schedule.Shard{Index: h.Shard, Count: h.Shards} }

func (h Header) shardName() string {
	if h.Shards == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", h.Shard, h.Shards)
}

// trials returns the number of trials that the study asks for.
func (h Header) trials() int64 {
	var study struct{ Trials int64 }
	_ = json.Unmarshal(h.Study, &study) // a study without the number compares as one of 0 trials
	return study.Trials
}

// warnOfOtherProgram warns if the file at path was made by another program than this one.
func (h Header) warnOfOtherProgram(path string, warn warner) {
	if version := experiments.Version(); h.Version != version || h.Platform != platform {
		warn.printf("%s was made by mlesim %q on %q, and this is %s on %s: "+
			"the rows will agree with those of one run to rounding, not bit for bit",
			path, h.Version, h.Platform, version, platform)
	}
}

// A warner hears of oddities, unless it is nil.
type warner func(string)

func (warn warner) printf(format string, args ...any) {
	if warn != nil {
		warn(fmt.Sprintf(format, args...))
	}
}

// WriteStudy stores a study for the tasks of a cluster to run.
func WriteStudy(path string, h Header) error { return write(path, Study, h, nil) }

// ReadStudy returns what WriteStudy stored.
func ReadStudy(path string) (Header, error) {
	h, _, err := read(path, Study)
	return h, err
}

// HasShard reports whether path holds the finished shard that h describes.
// Any other file there is an error, so that it is not overwritten.
func HasShard(path string, h Header) (bool, error) {
	found, _, err := read(path, Shard)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("%w: delete it to run that shard again", err)
	case found.part() != h.part():
		return false, fmt.Errorf("%s is shard %s, not %s: move it away, or use another folder",
			path, found.shardName(), h.shardName())
	}
	if changes := Changes(found, h); changes != "" {
		return false, fmt.Errorf("%s belongs to another study (%s): move it away, or use another folder", path, changes)
	}
	return true, nil
}

// mayReplace refuses a path that holds stored work, unless that is the shard that h
// describes, or a damaged one: a shard may be run again.
func (h Header) mayReplace(path string) error {
	switch kind := KindOf(path); kind {
	case "":
		return nil
	case Shard:
		if _, err := HasShard(path, h); !errors.Is(err, errDamaged) {
			return err
		}
		return nil
	default:
		return fmt.Errorf("%s is a %s, which a shard would replace: give another name, or delete that file", path, kind)
	}
}
