package stored

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/textproto"

	"github.com/mannerbot/mannerbot/frontier"
)

const lengthBytes = 8

// A Reply is a page as a crawl keeps it. DOM is set only if the page was rendered.
type Reply struct {
	Header    http.Header
	Body, DOM []byte
}

// secretHeaders may hold a login.
var secretHeaders = map[string]bool{"Set-Cookie": true, "Set-Cookie2": true, "Authentication-Info": true}

// Encode returns the reply as HTTP writes it, less the status line. A DOM follows that, and then the DOM's length.
// A reply without a header is none.
func (r Reply) Encode() []byte {
	if r.Header == nil {
		return nil
	}
	var head bytes.Buffer
	_ = r.Header.WriteSubset(&head, secretHeaders) // A buffer takes everything.
	var length []byte
	if r.DOM != nil {
		length = binary.BigEndian.AppendUint64(nil, uint64(len(r.DOM)))
	}
	return bytes.Join([][]byte{head.Bytes(), []byte("\r\n"), r.Body, r.DOM, length}, nil)
}

// DecodeReply reads what Encode wrote. The reply shares the data's memory.
func DecodeReply(data []byte, hasDOM bool) (reply Reply, err error) {
	if data == nil {
		return reply, nil
	}
	if hasDOM {
		end := len(data) - lengthBytes
		if end < 0 || binary.BigEndian.Uint64(data[end:]) > uint64(end) {
			return reply, damaged(io.ErrUnexpectedEOF)
		}
		start := end - int(binary.BigEndian.Uint64(data[end:]))
		data, reply.DOM = data[:start:start], data[start:end]
	}
	source := bytes.NewReader(data)
	reader := bufio.NewReader(source)
	header, err := textproto.NewReader(reader).ReadMIMEHeader()
	if err != nil {
		return reply, damaged(err)
	}
	reply.Header, reply.Body = http.Header(header), data[len(data)-source.Len()-reader.Buffered():]
	return reply, nil
}

func damaged(cause error) error {
	return fmt.Errorf("cannot read the state (%w): %w", cause, frontier.ErrDamaged)
}
