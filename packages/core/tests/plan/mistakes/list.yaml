- id: a
  says: b
