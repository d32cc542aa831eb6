claims:
  - id: quoting
    says: Errors read: not saved
    steps:
      - fill: { label: Password, value: ${PASSWORD} }
      - click: { text: Yes, delete }
      - click: { css: #save }
      - click: { text: Total: 3 }
      - click: { css: input[name=q] }
      - click: { role: button name: Save }
      - click: { text:Save }
      - click: role: button
      - click: { role: button, name: Save
      - click:
          css: #save
      - click:
          css: [data-open]
      - expect_text: Order #12
      - expect_text: "Milk" was added
      - expect_text: @ada
      - expect_text: [draft] Notes
      - expect_text: !important
      - expect_text: *required
      - expect_text: {{ title }}
      - mock: { path: **/api/notes, status: 500 }
      - http: { path: /api/notes, json: { total: 1,000 } }
      - expect_txt: Saved
