// Package frontier decides what is fetched next. It keeps one queue for each host, and lends out hosts that are due.
//
// The host waits, never a worker: [Store.Lease] lends a due host with a few of its entries, and an [Update]
// brings their outcomes and gives the host back. A lease carries a token, and an update with a stale token is refused,
// so one process and a fleet run the same loop.
//
// A store knows nothing of URLs, robots.txt or records: to it they are keys and bytes.
// [Memory] is the simplest one, and package storetest holds any other to this contract.
// Package states opens a lasting one by its name.
package frontier

import (
	"context"
	"errors"
	"iter"
	"time"
)

// ErrDamaged matches the error for a state that holds what no release has written. Trying again does not help.
var ErrDamaged = errors.New("it is damaged: restore it from a copy, or move it aside and crawl again from the seeds")

// A Store holds the whole state of a crawl. It must be safe for concurrent use. Each call is atomic.
// Bytes come back as they were given, nil or empty, and a time never comes back sooner than it was.
type Store interface {
	// Lease does all that an [Ask] has. It lends out hosts that are due and have entries, longest due first.
	// A parked host is lent only while some host that is not parked has entries, and after those that are due.
	Lease(ctx context.Context, ask Ask) (Offer, error)
	// Commit applies updates in their order.
	Commit(ctx context.Context, updates []Update) (Receipt, error)
	// Reopen prepares the state for another run.
	Reopen(ctx context.Context, r Reopening) error

	// Job returns the job's amendments from the given index on, in the order of their commits.
	Job(ctx context.Context, from int) ([][]byte, error)
	// Note returns what was last committed under a key, or nil.
	Note(ctx context.Context, key string) ([]byte, error)
	// Entry returns an entry, queued or not, with its whole record as Previous. It is nil if the key is unknown.
	Entry(ctx context.Context, host, key string) (*Entry, error)
	// Records yields the entries' records in the order in which the entries were first found.
	// The caller may use the store between two of them.
	Records(ctx context.Context, filter Filter) iter.Seq2[Record, error]
	// Count returns the number of records for each outcome but the empty one.
	Count(ctx context.Context) (map[string]int, error)
	// Queues yields the hosts that have entries, in no particular order.
	Queues(ctx context.Context) iter.Seq2[Queue, error]
}

// An Entry is something to fetch. A host's entries are lent by falling priority, then rising depth, then age.
// An entry stays queued while it is lent, so a crash loses nothing.
type Entry struct {
	// Key is the entry's identity, and Host names its queue. Both are valid UTF-8 without NUL, as is URL.
	// A key always comes with the same host.
	Key, Host string
	URL       string
	// Depth and Priority fit in 32 bits.
	Depth, Priority int
	Data            []byte
	// Previous is set if the entry has been finished before. In a lease it has no Data, Facts or Body.
	Previous *Record
}

// A Record is what became of an entry.
type Record struct {
	// Key and Host are its entry's. Only [Store.Records] sets them, and a commit ignores them.
	Key, Host string
	// Outcome is a word to count records by.
	Outcome string
	// Open is set if the record is expected to be replaced.
	Open bool
	// Retry is set if the next run should queue the entry again.
	Retry bool
	// A record with neither Data nor Facts is none, and only takes its entry off the queue.
	Data, Facts, Body []byte
}

// A Finish takes an entry off its queue, and replaces its Priority, Data and record.
// If the entry was found at a smaller depth since it was lent, it stays queued with the new record.
type Finish struct {
	Entry  Entry
	Record Record
}

// A Host is the state of a queue.
type Host struct {
	Name string
	// The host is due at the later of NotBefore and Wake. NotBefore is its pace, which nothing shortens.
	// Wake is a wish to be left alone, which a [Reopening] drops and a lease does not return.
	NotBefore, Wake time.Time
	// Delay is the gap between requests. A host whose lease ran out or was voided is due this much later.
	Delay time.Duration
	// Parked hosts do not keep a crawl going.
	Parked bool
	// Why says what the host waits for. It is valid UTF-8 without NUL.
	Why   string
	State []byte
}

// Batch returns the most entries that a lease of the host holds.
// A host with a delay has time for one request, so it needs few.
func (h Host) Batch() int {
	if h.Delay > 0 {
		return 4
	}
	return 32
}

// An Ask is one round of a scheduler, and one transaction: it commits, then leases, then borrows.
type Ask struct {
	// Updates are applied as by [Store.Commit].
	Updates []Update
	// Hosts is the most leases to give. It may be zero.
	Hosts int
	// Ahead also lends the hosts that nobody has and that fall due within this time, so that rounds can be fewer.
	Ahead time.Duration
	// Borrow lends those of these hosts that nobody has, due or not, and makes the ones that are new.
	// A host whose lease ran out is lent only after its delay.
	// Of each it takes the Name, and the Delay in place of the ask's. No name is given twice.
	Borrow []Host
	// TTL is how long they last. After that, and the host's delay, the host is due for anyone.
	TTL time.Duration
	// Delay is the least delay of the hosts that are lent.
	Delay time.Duration
	// Holder names the process that asks.
	Holder string
}

// An Offer answers an [Ask].
type Offer struct {
	Receipt Receipt
	Leases  []Lease
	// Borrowed have no entries, and come in any order.
	Borrowed []Lease
	// Next is the host with entries, not parked, that falls due first after these leases; its Wake is that time,
	// which for a lent host is the end of its lease and delay. It is nil if there is none: the crawl is over.
	Next *Host
	// JobLength is the number of the job's amendments.
	JobLength int
}

// A Lease is the sole right to send requests to a host.
type Lease struct {
	Host Host
	// Token is not zero. It goes stale when the host is returned, voided or lent again, and not before.
	Token int64
	// Due is set if the host was lent ahead of that time.
	Due     time.Time
	Entries []Entry
}

// An Update is what was done under a lease. It is applied whole, in the order of its fields, or refused whole.
type Update struct {
	// Token is the lease's. With zero there is no lease, and Host, TTL and Return are unused.
	Token int64
	// Host replaces the host's state.
	Host Host
	// TTL renews the lease, unless Return gives the host back.
	TTL    time.Duration
	Return bool
	// Private has a store that lives in files leave them to their owner alone from now on.
	Private bool

	Done []Finish
	// Forget removes entries of any host with their records, so that their keys are new again. It takes only Key and Host.
	Forget []Entry
	// Again queues entries of any host whatever became of them, and replaces their Priority and Data.
	Again []Entry
	// Found adds the entries whose keys are new. A known entry that is found at a smaller depth takes that depth,
	// and is queued again if it was finished. One that is queued takes the higher priority.
	Found []Entry
	Notes map[string][]byte
	// Job appends amendments to the job.
	Job [][]byte
}

// A Receipt answers a commit.
type Receipt struct {
	// Stale says for each update whether it was refused.
	Stale []bool
	// Queued is by how much the number of queued entries changed.
	Queued int
}

// A Reopening queues the entries whose records say Retry, and marks those records Open.
// It also drops every Wake, and unparks the hosts whose NotBefore is near. It leaves lent hosts' state alone.
type Reopening struct {
	// Near is how far ahead a NotBefore may be.
	Near time.Duration
	// All queues every entry that has a record. With Open, their records are marked so too.
	All, Open bool
}

// A Filter says which records to read, and how much of them.
type Filter struct {
	OnlyOpen      bool
	Facts, Bodies bool
}

// A Queue is a host that has entries.
type Queue struct {
	// Host has no State, and its Wake is when it is due.
	Host    Host
	Entries int
	// Holder is the process that has the host, if its lease has not run out.
	Holder string
}
