package stored

import "time"

// Host is the state that a store keeps with each host.
type Host struct {
	Pace   Pace   `json:"pace"`
	Health Health `json:"health,omitzero"`
	Slot   Slot   `json:"slot,omitzero"`
}

// Pace is what must be remembered of a host's pace.
type Pace struct {
	// NotBefore is the end of the last reply plus Gap, or later if Paused. The store keeps it by its own clock.
	NotBefore time.Time     `json:"-"`
	Gap       time.Duration `json:"gap,omitempty"`
	// Asked is the longest delay in a robots.txt of the host, and AskedBy names that file.
	Asked   time.Duration `json:"asked,omitempty"`
	AskedBy string        `json:"asked_by,omitempty"`
	Backoff time.Duration `json:"backoff,omitempty"`
	// Paused says why NotBefore is later than the gap alone would make it.
	Paused string `json:"paused,omitempty"`
}

// Health tells a failing host from a failing page.
type Health struct {
	// Streaks counts the runs of faults that a good answer has ended.
	Streaks int `json:"streaks,omitempty"`
	// Faults is the length of the present run, First the key of its first page, and Several whether it has others.
	Faults  int    `json:"faults,omitempty"`
	First   string `json:"first,omitempty"`
	Several bool   `json:"several,omitempty"`
}

// A Slot is a place in the line for an IP address. It holds only while the address has that Gap.
type Slot struct {
	At  time.Time     `json:"at"`
	Gap time.Duration `json:"gap"`
}

// Address is the pace of an IP address. A store keeps it as a host that has no entries.
type Address struct {
	NotBefore time.Time `json:"-"`
	// Next is the first slot that no host has.
	Next Slot `json:"next,omitzero"`
	// Lag is how long a request has lately held the address before it left, as for a handshake.
	Lag time.Duration `json:"lag,omitempty"`
}

// AddressPrefix starts the name of such a host. No host name has a space.
const AddressPrefix = "address "
