package postgres

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 5 * time.Second

var (
	credentialOption = regexp.MustCompile(`[?&](user|password)=`)
	// optionWithAt matches the options whose values may hold a bare @.
	optionWithAt = regexp.MustCompile(`[?&](user|\w*password|\w*application_name|options|host|dbname|passfile|ssl\w+)=[^&]*`)
)

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || mayShowPassword(url) {
		// The parser's own error may quote the password.
		return nil, errors.New("the state's URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
			"percent-encode any of @ / ? # % inside a part, and check its options and the files that they name")
	}
	target := config.ConnConfig
	target.ConnectTimeout = cmp.Or(target.ConnectTimeout, connectTimeout)
	if err := applyClientOptions(&target.Config); err != nil {
		return nil, fmt.Errorf("the state's URL: %w", err)
	}
	return config, nil
}

// mayShowPassword reports whether a bare delimiter could make part of a password be read, and shown, as a host or database.
func mayShowPassword(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	// As in libpq, the credentials end at the first @, unless a slash comes before it.
	if i := strings.IndexAny(rest, "@/"); i >= 0 && rest[i] == '@' && credentialOption.MatchString(rest[:i]) {
		return true
	}
	rest = optionWithAt.ReplaceAllString(rest, "")
	credentials := rest[:max(strings.LastIndex(rest, "@"), 0)]
	return strings.Contains(credentials, ":") && strings.ContainsAny(credentials, "@/")
}

// options are those of a URL that pgx would send to the server as settings.
type options map[string]string

func (o options) take(name string) string {
	value := o[name]
	delete(o, name)
	return value
}

// applyClientOptions acts on the options that libpq keeps to itself, and that a server would refuse.
func applyClientOptions(config *pgconn.Config) error {
	o := options(config.RuntimeParams)
	o["application_name"] = cmp.Or(o["application_name"], o.take("fallback_application_name"), "mannerbot")
	// These only tune a connection. Text is always in UTF-8.
	for name := range strings.FieldsSeq("client_encoding gssdelegation gsslib load_balance_hosts sslcompression tcp_user_timeout") {
		delete(o, name)
	}
	useHostAddresses(config, o.take("hostaddr"))
	return errors.Join(refuseProtections(o), setKeepAlives(config, o), setTLSVersions(config, o))
}

// refuseProtections does not let a protection that pgx lacks be dropped in silence.
func refuseProtections(o options) error {
	for _, name := range []string{"gssencmode", "requirepeer", "requiressl", "sslcrl", "sslcrldir"} {
		if value := o.take(name); !slices.Contains([]string{"", "0", "disable", "prefer"}, value) {
			return fmt.Errorf("the option %s is not supported: remove it, and protect the connection with sslmode=verify-full", name)
		}
	}
	return nil
}

// useHostAddresses connects to the addresses of hostaddr. A host's name then serves only to check its certificate.
func useHostAddresses(config *pgconn.Config, list string) {
	if list == "" {
		return
	}
	addresses := strings.Split(list, ",")
	var hosts []string
	rename := func(host *string) {
		if !slices.Contains(hosts, *host) {
			hosts = append(hosts, *host)
		}
		*host = cmp.Or(addresses[min(slices.Index(hosts, *host), len(addresses)-1)], *host)
	}
	rename(&config.Host)
	for _, fallback := range config.Fallbacks {
		rename(&fallback.Host)
	}
}

func setKeepAlives(config *pgconn.Config, o options) error {
	numbers := map[string]int{"keepalives": 1}
	for _, name := range []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"} {
		if value := o.take(name); value != "" {
			number, err := strconv.Atoi(value)
			if err != nil {
				return fmt.Errorf("the option %s takes a whole number", name)
			}
			numbers[name] = number
		}
	}
	dialer := &net.Dialer{KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable:   numbers["keepalives"] != 0,
		Idle:     time.Duration(numbers["keepalives_idle"]) * time.Second,
		Interval: time.Duration(numbers["keepalives_interval"]) * time.Second,
		Count:    numbers["keepalives_count"],
	}}
	config.DialFunc = dialer.DialContext
	return nil
}

func setTLSVersions(config *pgconn.Config, o options) error {
	versions := map[string]uint16{
		"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
	}
	least, leastKnown := versions[strings.ToLower(o.take("ssl_min_protocol_version"))]
	most, mostKnown := versions[strings.ToLower(o.take("ssl_max_protocol_version"))]
	if !leastKnown || !mostKnown {
		return errors.New("ssl_min_protocol_version and ssl_max_protocol_version take a version such as TLSv1.3")
	}
	limit := func(c *tls.Config) {
		if c != nil {
			c.MinVersion, c.MaxVersion = least, most
		}
	}
	limit(config.TLSConfig)
	for _, fallback := range config.Fallbacks {
		limit(fallback.TLSConfig)
	}
	return nil
}
