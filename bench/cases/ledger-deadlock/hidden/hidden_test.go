package ledger

import (
	"fmt"
	"testing"
)

func TestEveryPair(t *testing.T) {
	ledger := New()
	for i := 0; i < 400; i++ {
		ledger.Transfer(fmt.Sprint(i/20), fmt.Sprint(i%20), 1)
	}
	if ledger.Balance("7") != 0 {
		t.Error("the transfers do not cancel")
	}
}
