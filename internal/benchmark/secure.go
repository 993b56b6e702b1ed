//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"time"
)

// selfSigned returns the servers' settings for HTTP/2, and the certificate for a client to trust.
func selfSigned(addresses []net.IP) (config *tls.Config, certificate []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{IPAddresses: addresses, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, nil, err
	}
	identity := tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
	config = &tls.Config{NextProtos: []string{"h2", "http/1.1"}, Certificates: []tls.Certificate{identity}}
	return config, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), nil
}

// zipAll compresses the pages before the clock starts, since the servers share the crawler's cores.
func zipAll(load workload, paths []string) map[string][]byte {
	zipped := map[string][]byte{}
	for _, path := range paths {
		body, err := load.body(path)
		must(err)
		var buffer bytes.Buffer
		w := gzip.NewWriter(&buffer)
		_, err = w.Write(body)
		must(err)
		must(w.Close())
		zipped[path] = buffer.Bytes()
	}
	return zipped
}
