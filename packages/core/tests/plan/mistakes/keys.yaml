baseurl: http://localhost:3000
start: [npm, start]
parallel: 17
timeout: 30000
viewport: phone
headers: [X-Key]
waivers:
  old:
colour: red
setup:
  - as: admin
before_each:
  goto: /reset
users:
  admin: [goto: /login]
  Admin: [goto: /login]
  two words: [goto: /login]
claims:
  - id: ../escape
    says: An unsafe id
    viewport: { width: 800 }
  - id: twice
    say: A misspelt key
  - id: Twice
    says: The same id
    steps:
      - as: admn
      - goto: /
  - says: No id
  - goto: /notes
  - Just a sentence
parallel: 2
