package ledger

import (
	"hash/fnv"
	"sort"
)

func shardOf(name string) int {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return int(hash.Sum32() % 8)
}

// lock takes the shards in a fixed order, and returns the function that releases them.
func (l *Ledger) lock(names ...string) func() {
	var order []int
	for _, name := range names {
		order = append(order, shardOf(name))
	}
	sort.Ints(order)
	for _, index := range order {
		l.shards[index].Lock()
	}
	return func() {
		for _, index := range order {
			l.shards[index].Unlock()
		}
	}
}
