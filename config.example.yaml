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
#cookies: cookies.txt       # a Netscape cookie file, for a login
#follow-actions: false      # with a login, also request URLs that log out or delete
#sign-key: bot.pem          # from "mannerbot key"; signs every request
#signature-agent: https://bot.example    # the site that publishes that key
#signature-form: bare       # or dictionary
#proxy: http://proxy.example:3128
#resolve: ['example.com:443:192.0.2.7']  # dial this address for that host and port

# How fast. A site can always ask for slower.
delay: 1s                   # 0s leaves the pace to the site
#address-delay: 100ms       # between requests to one IP address
per-host: 1                 # overlapping requests, only when there is no delay
pace-by: host               # or domain: all subdomains as one
workers: 256
#rate: 20                   # requests a second from this process
max-wait: 10m               # a host that asks for more is parked

# How far.
scope: host                 # or path, domain, any
#include: ['/blog/']
#exclude: ['\.pdf$', '[?&]sort=']
#ignore-param: ['utm_*']
#forget: [exmaple.com]      # take a mistyped seed out of the state
#depth: 3
sitemaps: false
#purpose: ai-training       # withhold the pages that refuse this use
#max-pages: 1000
#max-time: 1h
timeout: 30s
max-bytes: 10MiB

# What is read.
#text: markdown             # or plain: add each page's main content to its record
#content: [article]         # choose that content by hand
#drop: [.comments]
#render: auto               # or always, never: run scripts in a browser
#click: button.load-more    # click this in a rendered page while it adds content
#browser: /usr/bin/chromium
#no-sandbox: false          # only for sites that you trust, where no sandbox can start
assets: false               # also fetch stylesheets, scripts, pictures and fonts

# What is kept.
#state: crawl.db            # or a postgres:// URL
#job: default               # the crawl's name in PostgreSQL
lease: 30s
refresh: false
#revisit: 500               # refresh only this many of the stalest pages
accept-losses: false        # take the site as it now answers, even after an outage
#compare: content           # or body: what a refresh counts as a change
changes: false              # write only what a refresh found
#since: 2026-12-01          # export only what has changed since then
keep-bodies: false
#out: pages.jsonl
#format: jsonl              # "mannerbot COMMAND --help" lists each command's formats
#extract: ['price=.price', 'image=meta[property="og:image"]@content']
#rows: .card

# What is shown.
log-format: text            # or json
#metrics: 9090              # Prometheus, on loopback; 0.0.0.0:9090 for other machines too
quiet: false
verbose: false

# For check, lint, audit and logs.
#robots: robots.txt         # judge by this file instead of the live one
#dialect: google            # check: or rfc
page: false                 # check: also request the page
external: false             # audit: also check links to other sites
#base-url: https://example.com/ # audit: read a folder as this site
#baseline: known.jsonl      # audit: only the findings that this lacks fail
fail-on: warning            # lint and audit: or error, note, never
#ignore: [shadowed-rule]
#expect: [{agent: Googlebot, allowed: [/], blocked: [/admin/]}]
fix: false                  # lint: print the mended file
#block: [ai-training, '*:/cart/']    # policy
#allow: ['GPTBot:/blog/']
verify: false               # logs: tell real bots from impostors by DNS
#ranges: [GPTBot=gptbot.json]    # logs: the same by a bot's published addresses

# For serve.
#port: 9309
no-open: false              # only print the address

# For mcp.
#allow-address: [127.0.0.0/8]    # private ranges that the assistant may reach

# For key.
#headers-for: https://bot.example    # print the signed headers for the key directory there
#valid-for: 8760h
