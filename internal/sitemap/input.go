package sitemap

import "io"

// xmlInput feeds a decoder, and fails inside a tag that is over maxTagBytes.
type xmlInput struct {
	data       []byte
	pos, limit int
}

// startToken sets the limit for the token at offset. Text, CDATA and comments have none.
func (in *xmlInput) startToken(offset int) {
	in.limit = len(in.data)
	if rest := in.data[offset:]; len(rest) > 1 && rest[0] == '<' && rest[1] != '!' {
		in.limit = offset + maxTagBytes
	}
}

func (in *xmlInput) ReadByte() (byte, error) {
	if in.pos == len(in.data) {
		return 0, io.EOF
	}
	if in.pos == in.limit {
		return 0, errTagTooLong
	}
	in.pos++
	return in.data[in.pos-1], nil
}

// Read is there for NewDecoder's signature; the decoder calls only ReadByte.
func (in *xmlInput) Read(p []byte) (n int, err error) {
	for ; n < len(p); n++ {
		p[n], err = in.ReadByte()
		if err != nil {
			break
		}
	}
	return n, err
}
