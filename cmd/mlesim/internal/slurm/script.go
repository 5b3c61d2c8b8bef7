package slurm

import (
	"fmt"

	"github.com/kballard/go-shellquote"
)

const (
	arrayScriptName = "shards-from-%d.sh"
	mergeScriptName = "merge.sh"
)

// arrayScript is the script of the tasks that run shard offset + their index.
// The number of shards is written out, because SLURM_ARRAY_TASK_COUNT is smaller
// when only some are submitted again.
func (b Batch) arrayScript(offset int) string {
	return fmt.Sprintf(`#!/bin/sh
cd %[1]s || exit 3
shard=$((%[2]d + SLURM_ARRAY_TASK_ID))
checkpoint=%[3]s/$shard.json
before=$(cksum "$checkpoint" 2>/dev/null)
echo "$(date): shard $shard of %[4]d starts on $(uname -n)"

# A task sees every core of its node, so it is told how many are its own.
%[5]s \
	--shard "$shard/%[4]d" --checkpoint "$checkpoint" --out "$shard.json" \
	--workers "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}" &
run=$!

# TERM means cancelled or requeued, and USR1 that the time limit is near.
# Either way the run saves its checkpoint, and is waited for.
late=
trap 'kill -TERM $run 2>/dev/null' TERM
trap 'late=yes; kill -TERM $run 2>/dev/null' USR1
while wait $run; status=$?; kill -0 $run 2>/dev/null; do :; done

# Out of time: go back into the queue, unless this turn got nowhere.
if [ -n "$late" ] && [ $status -gt 128 ] && [ "$(cksum "$checkpoint" 2>/dev/null)" != "$before" ]; then
	unset SLURM_CLUSTERS # it may name other clusters than this one
	scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit $status
`, shellquote.Join(b.Dir), offset, CheckpointFolder, b.Shards, shellquote.Join(b.Run...))
}

func (b Batch) mergeScript() string {
	return fmt.Sprintf("#!/bin/sh\ncd %s || exit 3\nexec %s\n", shellquote.Join(b.Dir), shellquote.Join(b.Merge...))
}
