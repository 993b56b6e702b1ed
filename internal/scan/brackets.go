package scan

import "encoding/binary"

const blockSize = 64

// bracketsIn returns a bit for each < in the first block of the text, lowest first.
// Tags stand so close together that this is quicker than one search for each.
func bracketsIn(text []byte) uint64 {
	if len(text) < blockSize {
		var padded [blockSize]byte
		copy(padded[:], text)
		text = padded[:]
	}
	b := (*[blockSize]byte)(text)
	return bracketsInWord(b[0:]) | bracketsInWord(b[8:])<<8 | bracketsInWord(b[16:])<<16 | bracketsInWord(b[24:])<<24 |
		bracketsInWord(b[32:])<<32 | bracketsInWord(b[40:])<<40 | bracketsInWord(b[48:])<<48 | bracketsInWord(b[56:])<<56
}

// bracketsInWord does the same for eight bytes, all at once.
func bracketsInWord(text []byte) uint64 {
	const (
		eachByte          = 0x0101010101010101
		lowBits, highBits = 0x7f * eachByte, 0x80 * eachByte
		// gather moves the high bit of each byte into the top byte.
		gather = 0x0002040810204081
	)
	differences := binary.LittleEndian.Uint64(text) ^ '<'*eachByte
	nonzero := (differences&lowBits + lowBits) | differences
	return (^nonzero & highBits) * gather >> 56
}
