package routes

// Filter wraps the text that a route produces.
type Filter func(string) string

// Group is a set of routes with a common prefix and common filters.
type Group struct {
	router  *Router
	prefix  string
	filters []Filter
}

// Use adds a filter to the routes that are added from now on.
func (g *Group) Use(filter Filter) *Group {
	g.filters = append(g.filters, filter)
	return g
}

// Sub makes a group below this one.
func (g *Group) Sub(prefix string) *Group {
	child := *g
	child.prefix += prefix
	return &child
}

// Handle adds a route.
func (g *Group) Handle(path, text string) {
	g.router.routes[g.prefix+path] = route{text: text, filters: g.filters}
}
