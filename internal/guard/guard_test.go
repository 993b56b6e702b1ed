package guard

import (
	"errors"
	"testing"
)

func TestOnlyASeedOpensItsRange(t *testing.T) {
	ranges := [][]string{
		{"127.0.0.1", "[::1]", "::ffff:127.9.9.9", "0.0.0.0", "localhost", "db.localhost", "64:ff9b::7f00:1"},
		{"10.1.2.3", "172.16.0.1", "192.168.0.1", "100.64.0.1", "fd00::1", "192.0.0.8", "fec0::1", "64:ff9b:1::a00:1"},
		{"169.254.1.1", "fe80::1%eth0"},
	}
	for seeded, seeds := range ranges {
		var g Guard
		if err := errors.Join(g.Check("192.0.2.1", false), g.Check("x.test", false), g.Check(seeds[0], true)); err != nil {
			t.Fatal(err)
		}
		for i, hosts := range ranges {
			for _, host := range hosts {
				if err := g.Check(host, false); errors.Is(err, ErrPrivate) == (i == seeded) {
					t.Errorf("with the seed %s, %s gives %v", seeds[0], host, err)
				}
			}
		}
	}
}
