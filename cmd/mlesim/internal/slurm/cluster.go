package slurm

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// clusterFile names the cluster that the last job went to, if sbatch named one.
const clusterFile = "cluster.txt"

// chosenClusters returns the user's choice as sbatch reads it: a name, a list, "all",
// or "" for the local cluster. Slurm's other commands do not read SBATCH_CLUSTERS.
func (b Batch) chosenClusters() string {
	chosen := cmp.Or(os.Getenv("SLURM_CLUSTERS"), os.Getenv("SBATCH_CLUSTERS"))
	for _, o := range parseOptions(b.Options) {
		if o.is(clustersOption) {
			chosen = o.value
		}
	}
	return chosen
}

// notedCluster returns the cluster of the folder's jobs. sbatch may have picked it
// from a list, and a later command may choose another.
func (b Batch) notedCluster() string {
	text, _ := os.ReadFile(filepath.Join(b.Dir, clusterFile)) // without the file, none is noted
	return strings.TrimSpace(string(text))
}

func (b Batch) noteCluster() error {
	path := filepath.Join(b.Dir, clusterFile)
	if b.cluster != "" {
		return writeText(path, b.cluster+"\n")
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// onCluster returns the arguments of a command for the given cluster, or for the local one.
func onCluster(cluster string, args ...string) []string {
	if cluster == "" {
		return args
	}
	return append([]string{"--clusters=" + cluster}, args...)
}
