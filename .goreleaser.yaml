version: 2
project_name: mannerbot
builds:
  - main: ./cmd/mannerbot
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/mannerbot/mannerbot/internal/version.release={{ .Version }}
archives:
  - files: [LICENSE, README.md, CHANGELOG.md, CONTRIBUTING.md, config.example.yaml, docs/*]
    format_overrides:
      - goos: windows
        formats: [zip]
changelog:
  use: git
