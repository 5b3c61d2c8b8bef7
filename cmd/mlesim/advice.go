package main

import (
	"errors"
	"strings"

	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/experiments/studyfile"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/sequence"
)

// advice lists the library's errors that a flag can mend. The library knows no
// flags, so each entry's text goes on from the end of the error's own message.
var advice = []struct {
	cause error
	text  string
}{
	{result.ErrUnreadable, ", with --out FILE.json"},
	{result.ErrRepeatedTrial, ", with --by-col or --method-col"},
	{result.ErrTryFirth, ", with --estimator firth"},
	{checkpoint.ErrNoShard, ": save some with mlesim run --shard I/N --out DIR/I.json"},
	{checkpoint.ErrDamagedShard, ", or leave it out with --partial"},
	{external.ErrTimeout, "\n  to give it longer, raise --timeout"},
	{sequence.ErrTooManyOrders, ", as with --orders 10"},
}

// withAdvice returns an error's message as the user of the command should read it.
func withAdvice(err error) string {
	message := err.Error()
	if conflict, ok := errors.AsType[*studyfile.ConflictError](err); ok {
		message = strings.Replace(message, conflict.Error(), conflict.Spell("--"), 1)
	}
	for _, entry := range advice {
		if errors.Is(err, entry.cause) {
			message += entry.text
		}
	}
	return message
}
