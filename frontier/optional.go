package frontier

import "context"

// A Borrower is a [Store] that lends hosts by name. With one, a page's scripts and a login can reach any host,
// and the pace of an address holds across processes.
type Borrower interface {
	// Borrow lends those of the named hosts that nobody has, due or not, and makes the ones that are new.
	// A host whose lease ran out is lent only after its delay. The leases have no entries, and come in any order.
	// Of each host it takes the Name, and the Delay in place of the ask's. No name is given twice.
	Borrow(ctx context.Context, ask Ask, hosts []Host) ([]Lease, error)
}

// An EntryReader is a [Store] that reads one entry by its key. With one, a lease need not carry old pages.
type EntryReader interface {
	// Entry returns an entry, queued or not, with its whole record as Previous. It is nil if the key is unknown.
	Entry(ctx context.Context, host, key string) (*Entry, error)
}

// A Versioned is a [Store] that marks its format, so that a release refuses a state which it would misread.
type Versioned interface {
	// RaiseFormat sets the format, unless it is that or a later one already.
	RaiseFormat(ctx context.Context, version int) error
}
