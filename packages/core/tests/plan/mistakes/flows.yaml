users: { admin: [do: switch] }
flows:
  add-note:
    - fill: { label: Note, value: "${text}" }
    - expect_count: { role: listitem, count: "${count}" }
  open: [goto: /]
  switch: [as: admin]
  seed:
    - cmd: notes add "${text}"
  ping: [do: pong]
  pong: [do: ping]
  empty:
  unused:
    - clck: Add
    - expect_count: { role: buton, count: "${n}" }
    - do: { flow: add-note, count: "${n}" }
    - do: { flow: add-note, text: "${n}", count: many }
    - as: nobody
claims:
  - id: calls
    says: Each call is wrong
    steps:
      - do: add-not
      - do: { flow: add-note, count: 1 }
      - do: { flow: add-note, txet: milk, count: 1 }
      - do: { flow: add-note, text: milk, count: one }
      - do: { flow: add-note, text: milk, count: "${COUNT}" }
      - do: { flow: open, page: 2 }
      - do: { flow: seed, text: "a; echo b" }
      - do: { text: milk }
      - do: open
        text: milk
      - flow: open
  - id: idle
    says: Its flow checks nothing
    steps: [do: open]
