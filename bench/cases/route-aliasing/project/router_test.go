package routes

import "testing"

func tag(name string) Filter {
	return func(text string) string { return name + "(" + text + ")" }
}

func site(common ...string) *Router {
	router, top := New()
	for _, name := range common {
		top.Use(tag(name))
	}
	top.Sub("/admin").Use(tag("auth")).Handle("/users", "users")
	top.Sub("/static").Use(tag("cache")).Handle("/logo", "logo")
	return router
}

func TestTwoCommonFilters(t *testing.T) {
	if got := site("log", "zip").Serve("/admin/users"); got != "log(zip(auth(users)))" {
		t.Errorf("got %s", got)
	}
}

func TestProductionSite(t *testing.T) {
	if got := site("log", "zip", "cors").Serve("/admin/users"); got != "log(zip(cors(auth(users))))" {
		t.Errorf("got %s", got)
	}
}
