package routes

type route struct {
	text    string
	filters []Filter
}

// Router answers paths with filtered text.
type Router struct {
	routes map[string]route
}

// New returns a router and its top group.
func New() (*Router, *Group) {
	router := &Router{routes: map[string]route{}}
	return router, &Group{router: router}
}

// Serve runs a route's filters from the innermost outward.
func (r *Router) Serve(path string) string {
	found := r.routes[path]
	text := found.text
	for i := len(found.filters) - 1; i >= 0; i-- {
		text = found.filters[i](text)
	}
	return text
}
