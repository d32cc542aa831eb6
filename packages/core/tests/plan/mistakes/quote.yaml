claims:
  - id: a
    says: "Never closed
    steps:
      - goto: /
