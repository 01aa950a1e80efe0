version: "2"
linters:
  default: standard
  enable: [errorlint, exhaustive, gochecksumtype, misspell, nilerr, unconvert]
  settings:
    # A switch names every kind, so that a new kind fails the lint wherever it has not been thought about.
    gochecksumtype:
      default-signifies-exhaustive: false
    exhaustive:
      default-signifies-exhaustive: false
      check: [switch]
      # Enums of other people's packages.
      ignore-types: '^(reflect|go/|syscall|time|go\.|golang\.org|google\.)'
  exclusions:
    generated: disable
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
