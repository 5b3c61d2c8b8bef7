// Package keep lets a goroutine of the scheduler hold on to what is costly to
// start, such as an interpreter, from one job to the next. All of it has ended
// by the time that the goroutine has.
package keep

import "context"

// A Thing runs until it is closed.
type Thing interface{ Close() }

// A Shelf holds one goroutine's things, by name.
type Shelf map[string]Thing

type shelfKey struct{}

// WithShelf returns a context with a new shelf, and a function that closes all that is on it.
func WithShelf(ctx context.Context) (context.Context, func()) {
	shelf := Shelf{}
	return context.WithValue(ctx, shelfKey{}, shelf), func() {
		for _, thing := range shelf {
			thing.Close()
		}
	}
}

// ShelfOf returns the context's shelf, or nil. Only the goroutine that made it may use it.
func ShelfOf(ctx context.Context) Shelf {
	shelf, _ := ctx.Value(shelfKey{}).(Shelf)
	return shelf
}
