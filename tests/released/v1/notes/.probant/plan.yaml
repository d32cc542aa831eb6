# Every key and every step of format 1.
version: 1
base_url: http://127.0.0.1:${PROBANT_PORT}
start: python app.py ${PROBANT_PORT}
prepare: echo ready
start_timeout: 90
reuse_server: false
headers: { X-Sample: first-format }
parallel: 2
keep_runs: 3
viewport: { width: 320, height: 200 }
timeout: 30
allow: https://analytics.example.com/**
mask: { css: time }
browser: { locale: en-GB, timezone: UTC, color_scheme: light, permissions: clipboard-read, ignore_https_errors: false }
log: app.log
state: login
setup_each: false
waivers: { retired: The page is gone }
include: claims/*.yaml
suite: { runner: playwright, folder: ., config: playwright.config.js, grep: note, projects: [api] }
checks: checks.json
x-open: &open
  - goto: /
flows:
  add-note:
    - fill: { label: Note, value: "${text}" }
    - click: { role: button, name: Add, exact: true }
setup:
  - cmd: echo set up
before_each:
  - wait: 1
users:
  guest:
    - goto: /who
  member: { state: "${MEMBER_STATE}", steps: [goto: /who] }
claims:
  - id: form
    says: The form takes a note
    tags: [smoke]
    timeout: 40
    allow: ResizeObserver loop
    mask: [{ testid: clock }]
    browser: { color_scheme: dark }
    steps:
      - *open
      - expect_status: 200
      - expect_title: Notes
      - do: { flow: add-note, text: 007 }
      - expect_request: { method: POST, path: /api/notes, status: 201, json: { text: "007" } }
      - expect_count: { role: listitem, count: 1 }
      - type: { label: Note, value: ab }
      - press: Backspace
      - expect_value: { label: Note, value: 007a }
      - select: { label: Size, value: Large }
      - check: Pinned
      - uncheck: Pinned
      - expect_state: { role: button, name: Undo, state: disabled }
      - upload: { label: File, file: note.txt }
      - expect_text: { role: status, text: note.txt }
      - hover: Rename
      - dialog: { action: accept, text: New name, answer: Groceries }
      - dblclick: Rename
      - expect_visible: Groceries
      - drag: { text: Card, to: { testid: bin } }
      - expect_no_text: Groceries
      - mock: { path: /api/notes, method: POST, status: 500, json: { error: full } }
      - click: Add
      - expect_text: Not saved
      - click: Export
      - expect_download: { name: .csv, contains: buy milk }
      - click: { role: link, name: Box }
      - expect_url: /box
      - close_tab: true
      - reload: true
      - expect_hidden: { role: listitem }
      - goto: /box
      - back: true
      - expect_title: Notes
  - id: signed-in
    says: A saved sign-in brings its cookie and both kinds of storage
    steps:
      - goto: /who
      - expect_text: user=member dark all
      - right_click: user=member
      - as: member
      - goto: /who
      - expect_text: user=member dark all
      - as: guest
      - goto: /who
      - expect_no_text: member
  - id: calls
    says: What the API answers reaches a command
    fresh: true
    viewport: mobile
    steps:
      - http: { method: POST, path: /api/notes, json: { id: 7 }, expect_status: 201, expect_json: { id: 7 }, retry: 5 }
      - capture: { as: note, json: id }
      - cmd: { run: 'echo "note $note $(cat)"; exit 3', stdin: kept, expect_exit: 3, expect_output: note 7 kept }
