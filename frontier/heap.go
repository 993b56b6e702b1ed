package frontier

import "container/heap"

// An orderedItem knows its place in an order, and holds its own index there.
type orderedItem[T any] interface {
	before(T) bool
	index() *int
}

// An order is a heap from which any item can be removed.
type order[T orderedItem[T]] []T

func (o order[T]) Len() int           { return len(o) }
func (o order[T]) Less(i, j int) bool { return o[i].before(o[j]) }

func (o order[T]) Swap(i, j int) {
	o[i], o[j] = o[j], o[i]
	*o[i].index(), *o[j].index() = i, j
}

func (o *order[T]) Push(item any) {
	*item.(T).index() = len(*o)
	*o = append(*o, item.(T))
}

func (o *order[T]) Pop() any {
	last := (*o)[len(*o)-1]
	*o = (*o)[:len(*o)-1]
	return last
}

func (o *order[T]) add(item T)    { heap.Push(o, item) }
func (o *order[T]) remove(item T) { heap.Remove(o, *item.index()) }

// first returns up to n items from the front, and leaves them in place.
func (o *order[T]) first(n int) []T {
	items := make([]T, min(n, len(*o)))
	for i := range items {
		items[i] = heap.Pop(o).(T)
	}
	for _, item := range items {
		o.add(item)
	}
	return items
}
