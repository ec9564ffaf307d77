package routes

import "testing"

func TestParentChangesLater(t *testing.T) {
	router, top := New()
	top.Use(tag("a")).Use(tag("b")).Use(tag("c"))
	top.Sub("/x").Use(tag("d")).Handle("/y", "y")
	top.Use(tag("late"))
	if got := router.Serve("/x/y"); got != "a(b(c(d(y))))" {
		t.Errorf("got %s", got)
	}
}
