// Package memory refuses work that would not fit, before it starts. A Go program
// cannot recover from running out of memory, so the check must come first.
//
// Most programs meet only its [Error], from a study that is too large. One that
// allocates much itself can ask first, with [Need.Reserve].
package memory

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// small is a need that is not worth a look at the limits, unless it is only a part.
const small = 16 << 20

// A Need is the memory that some work will take, beyond what is in use already.
type Need struct {
	Bytes int64
	// AtLeast says that the work may turn out to need more.
	AtLeast bool
	// What names the work, as in "the study". Fix says how to make it smaller.
	What, Fix string
}

// An Error is the refusal of a Need.
type Error struct {
	// Total is the bytes that the whole process would take, and Limit the most that it may have.
	Total, Limit int64

	need   Need
	source string // of the limit
}

func (e *Error) Error() string {
	about := "about"
	if e.need.AtLeast {
		about = "at least"
	}
	// Rounded apart, so that the two never look equal.
	return fmt.Sprintf("%s needs %s %s of memory, and %s is %s: %s, or allow it more memory",
		e.need.What, about, spell(e.Total, math.Ceil), e.source, spell(e.Limit, math.Floor), e.need.Fix)
}

// A limit is a bound on the memory of the process.
type limit struct {
	source string
	bytes  int64
	// overhead is what counts against it apart from Go's heap.
	overhead int64
}

// residentOverhead is the memory of the program's code, its stacks and its tables.
const residentOverhead = 48 << 20

// tightestLimit returns the limit that leaves least for the heap. What other
// processes use is left out, since it says nothing of what they will use later.
func tightestLimit() limit {
	limits := processLimits()
	if bytes, err := memlimit.FromCgroup(); err == nil && bytes < math.MaxInt64 {
		limits = append(limits, limit{"the limit of this container or job (its cgroup)",
			int64(bytes), residentOverhead})
	}
	if bytes, err := memlimit.FromSystem(); err == nil {
		limits = append(limits, limit{"that of this machine", int64(bytes), residentOverhead})
	}
	tightest := limit{bytes: math.MaxInt64, overhead: residentOverhead}
	for _, l := range limits {
		if l.room() < tightest.room() {
			tightest = l
		}
	}
	return tightest
}

func (l limit) room() int64 { return l.bytes - l.overhead }

// Reserve returns an [*Error] if the need does not fit within the machine's memory,
// the cgroup's limit, or the process's limits on data and address space.
//
// If the work will fill over a third of the room, Reserve makes the garbage collector
// of the whole process work harder from then on: by default it lets the heap double.
func (n Need) Reserve() error {
	if n.Bytes < small && !n.AtLeast {
		return nil
	}
	l := tightestLimit()
	if n.heap() > l.room() {
		runtime.GC() // what is in use includes garbage
	}
	heap := n.heap()
	if heap > l.room() {
		return &Error{need: n, Total: heap + l.overhead, Limit: l.bytes, source: l.source}
	}
	// Garbage may take half of the spare room. Only the percentage keeps space free
	// for a large block that comes late; the limit is there in case the need was too low.
	const leastPercent = 8
	percent := max(50*float64(l.room()-heap)/float64(heap), leastPercent)
	if percent < float64(min(read("/gc/gogc:percent"), 100)) {
		debug.SetGCPercent(int(percent))
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), l.room()))
	}
	return nil
}

// Fits reports whether the need alone is within the limits. It changes nothing.
func (n Need) Fits() bool { return n.Bytes < small || n.Bytes <= tightestLimit().room() }

// heap returns the size of the heap at the height of the work. A tenth is added
// for the garbage that even a busy collector leaves.
func (n Need) heap() int64 {
	live := int64(read("/memory/classes/heap/objects:bytes")) + n.Bytes
	return live + live/10
}

// String returns the memory of the whole process during the work, as in "1.53 GB".
func (n Need) String() string { return spell(n.heap()+tightestLimit().overhead, math.Ceil) }

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// spell gives whole megabytes, or three digits of a larger unit.
func spell(bytes int64, round func(float64) float64) string {
	amount, units := float64(bytes)/1e6, []string{"MB", "GB", "TB"}
	for amount >= 1000 && len(units) > 1 {
		amount, units = amount/1000, units[1:]
	}
	scale := 1.0
	for units[0] != "MB" && amount*scale < 100 {
		scale *= 10
	}
	return strconv.FormatFloat(round(amount*scale)/scale, 'f', -1, 64) + " " + units[0]
}
