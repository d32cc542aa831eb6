claims:
  - id: steps
    says: Each step has a mistake
    steps:
      - visit: /notes
      - frobnicate: 1
      - goto /notes
      - reload
      - reload: false
      -
      - expect_text:
      - expect_text: " "
      - goto: /notes
        click: Add
      - click: Add
        click: Remove
      - fill:
        label: Note
        value: milk
      - expect_text: Saved
        timeout: 10
      - click: Add
        note: twice
      - fill: milk
      - fill: { label: Note }
      - fill: { label: Note, valeu: milk }
      - goto: [/a, /b]
      - says: Indented too far
