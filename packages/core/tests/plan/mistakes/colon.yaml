claims:
  - id: a
    says: b
    steps
      - goto: /
