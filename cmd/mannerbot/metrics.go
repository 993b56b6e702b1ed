package main

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mannerbot/mannerbot/crawler"
)

// serveMetrics serves the crawler's metrics until stop is called. An empty address serves none.
func serveMetrics(address string, c *crawler.Crawler) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", loopbackByDefault(address))
	if err != nil {
		return nil, fmt.Errorf("--metrics takes a free port, such as 9090 or 0.0.0.0:9090: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(measure(c), promhttp.HandlerOpts{}))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	c.Logger.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	go server.Serve(listener) //nolint:errcheck // It ends when it is closed.
	return func() { _ = server.Close() }, nil
}

func loopbackByDefault(address string) string {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		return "127.0.0.1:" + port
	}
	return address
}

// measure wraps the crawler's callbacks. No label names a host, so the series stay few however wide the crawl is.
func measure(c *crawler.Crawler) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	metrics := promauto.With(prometheus.WrapRegistererWithPrefix("mannerbot_", registry))
	c.OnRecord = observed(c.OnRecord, measureRecords(metrics))
	c.OnProgress = observed(c.OnProgress, measureProgress(metrics))
	return registry
}

func measureRecords(metrics promauto.Factory) func(crawler.Record) {
	urls := metrics.NewCounterVec(prometheus.CounterOpts{Name: "urls_total", Help: "URLs that this process has settled."},
		[]string{"outcome"})
	replies := metrics.NewCounterVec(prometheus.CounterOpts{Name: "replies_total", Help: "Their last replies, by class of status."},
		[]string{"class"})
	bytes := metrics.NewCounter(prometheus.CounterOpts{Name: "body_bytes_total", Help: "The size of those replies, decompressed."})
	latency := metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "request_seconds", Help: "How long those requests took, without waits.", Buckets: prometheus.ExponentialBuckets(0.01, 2, 13),
	})
	for _, outcome := range []crawler.Outcome{crawler.Fetched, crawler.Redirect, crawler.Blocked, crawler.Skipped, crawler.Failed} {
		urls.WithLabelValues(string(outcome))
	}
	return func(record crawler.Record) {
		urls.WithLabelValues(string(record.Outcome)).Inc()
		bytes.Add(float64(record.Bytes))
		if record.Status != 0 {
			replies.WithLabelValues(strconv.Itoa(record.Status/100) + "xx").Inc()
		}
		if record.Seconds > 0 {
			latency.Observe(record.Seconds)
		}
	}
}

func measureProgress(metrics promauto.Factory) func(crawler.Progress) {
	queued := metrics.NewGauge(prometheus.GaugeOpts{
		Name: "queued_urls", Help: "The queue at the start, plus this process's changes to it.",
	})
	active := metrics.NewGauge(prometheus.GaugeOpts{Name: "active_hosts", Help: "Hosts that this process is working on."})
	wait := metrics.NewGauge(prometheus.GaugeOpts{Name: "wait_seconds", Help: "Time until the next host is due, or 0 while there is work."})
	waited := metrics.NewCounter(prometheus.CounterOpts{Name: "waited_seconds_total", Help: "Time spent with no host due, sampled."})
	var last time.Time
	return func(progress crawler.Progress) {
		now := time.Now()
		queued.Set(float64(progress.Queued))
		active.Set(float64(progress.Active))
		if progress.Waiting == nil {
			wait.Set(0)
		} else {
			wait.Set(max(progress.Waiting.Until.Sub(now), 0).Seconds())
			waited.Add(now.Sub(cmp.Or(last, now)).Seconds())
		}
		last = now
	}
}
