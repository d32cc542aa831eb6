claims:
  - { id: box, says: The box is there, fresh: true, steps: [goto: /box, expect_status: 200] }
  - { id: dyed, says: The dyed box is there, fresh: true, steps: [goto: /dyed, expect_status: 200] }
  - id: long-note
    says: A long note is saved
    fresh: true
    timeout: 1
    steps:
      - goto: /
      - do: { flow: add-note, text: too much }
      - expect_count: { role: listitem, count: 1 }
  - { id: later, says: Nobody has checked this }
