package api

// Item is one line of an order.
type Item struct {
	Name  string
	Cents int
}
