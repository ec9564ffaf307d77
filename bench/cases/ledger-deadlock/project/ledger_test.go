package ledger

import (
	"fmt"
	"sync"
	"testing"
)

func TestOneTransfer(t *testing.T) {
	ledger := New()
	ledger.Transfer("a", "b", 5)
	if ledger.Balance("b") != 5 {
		t.Error("the amount did not arrive")
	}
}

func TestPayroll(t *testing.T) {
	ledger := New()
	var group sync.WaitGroup
	for i := 0; i < 12; i++ {
		group.Add(1)
		go func(name string) {
			defer group.Done()
			ledger.Transfer("company", name, 10)
		}(fmt.Sprint("staff-", i))
	}
	group.Wait()
	if got := ledger.Balance("company"); got != -120 {
		t.Errorf("got %d", got)
	}
}
