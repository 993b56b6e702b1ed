# A config for mannerbot: mannerbot crawl --config config.example.yaml
# Every flag is a key, and a flag on the command line wins. One file serves all commands;
# each reads the keys that it has. Lines such as "#key: value" are settings that are switched off.

# Where to start, if the command line names no URL.
urls:
  - https://example.com/

# Who is asking.
agent: mannerbot            # a name of your own, or one from "mannerbot agents" for a site of yours
contact: you@example.com    # goes into User-Agent and From
#user-agent: mybot/1.0      # only for a name of your own
#header: ["Accept-Language: de"]    # sent only to the sites that you typed
#proxy: http://proxy.example:3128

# How fast. A site can always ask for slower.
delay: 1s                   # 0s leaves the pace to the site
per-host: 1                 # overlapping requests, only when there is no delay
pace-by: host               # or domain: all subdomains as one
workers: 128
#rate: 20                   # requests a second from this process
max-wait: 10m               # a host that asks for more is parked

# How far.
scope: host                 # or domain, or any
#include: ['/blog/']
#exclude: ['\.pdf$', '[?&]sort=']
#depth: 3
sitemaps: false
#purpose: ai-training       # withhold the pages that refuse this use
#max-pages: 1000
#max-time: 1h
timeout: 30s
max-bytes: 10MiB

# What is kept.
#state: crawl.db            # or a postgres:// URL
#job: default               # the crawl's name in PostgreSQL
lease: 30s
refresh: false
keep-bodies: false
#out: pages.jsonl
#format: jsonl              # or text, csv, warc, markdown; an audit writes text, jsonl, csv or html
#extract: ['price=.price', 'image=meta[property="og:image"]@content']

# What is shown.
log-format: text            # or json
#metrics: 9090              # Prometheus, on loopback; 0.0.0.0:9090 for other machines too
quiet: false
verbose: false

# For check, lint, audit and logs.
#robots: robots.txt         # judge by this file instead of the live one
#dialect: google            # check: or rfc
fail-on: warning            # lint and audit: or error, note, never
#ignore: [shadowed-rule]
#expect: [{agent: Googlebot, allowed: [/], blocked: [/admin/]}]
fix: false                  # lint: print the mended file
verify: false               # logs: tell real bots from impostors by DNS
