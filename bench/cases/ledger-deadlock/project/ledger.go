package ledger

import "sync"

type account struct {
	sync.Mutex
	balances map[string]int
}

// Ledger spreads its accounts over shards, so that unrelated transfers do not wait for each other.
type Ledger struct {
	shards [8]account
}

// New returns an empty ledger.
func New() *Ledger {
	ledger := &Ledger{}
	for i := range ledger.shards {
		ledger.shards[i].balances = map[string]int{}
	}
	return ledger
}

// Transfer moves an amount between two accounts in one step.
func (l *Ledger) Transfer(from, to string, amount int) {
	if from == to {
		return
	}
	defer l.lock(from, to)()
	l.shards[shardOf(from)].balances[from] -= amount
	l.shards[shardOf(to)].balances[to] += amount
}

// Balance returns what an account holds.
func (l *Ledger) Balance(name string) int {
	defer l.lock(name)()
	return l.shards[shardOf(name)].balances[name]
}
