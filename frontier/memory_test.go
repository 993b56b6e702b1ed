package frontier_test

import (
	"testing"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/storetest"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) frontier.Store { return &frontier.Memory{} })
}
