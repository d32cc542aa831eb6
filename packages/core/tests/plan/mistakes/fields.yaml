claims:
  - id: fields
    says: Each step has a wrong field
    steps:
      - click: { role: buton }
      - click: { role: input }
      - click: { name: Save }
      - click: { role: button, text: Save }
      - click: { selector: .save }
      - click: { text: Save, within: { rol: dialog } }
      - click: { text: Save, within: dialog }
      - click: { text: Save, within: { name: Edit } }
      - click: { text: Save, exact: maybe }
      - click: { text: Save, timeout: 5000 }
      - click: { text: Save, timeout: 5s }
      - click: { text: Save, timeout: 0 }
      - wait: 1.5
      - dialog: dismis
      - select: { label: Size, value: { a: b } }
      - upload: { label: Photo, file: [a.png, ""] }
      - expect_count: { css: li, count: -1 }
      - expect_state: { css: li, state: open }
      - expect_download: false
      - http: { url: /api, status: 200 }
      - http: { path: /api, method: GET /, expect_status: "${STATUS}" }
      - http: { path: /api, headers: { X Key: a }, expect_json: }
      - capture: { as: order-id, css: p, pattern: "(" }
