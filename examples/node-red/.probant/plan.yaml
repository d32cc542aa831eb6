base_url: http://127.0.0.1:${PROBANT_PORT}
start: rm -rf .state && cp -R seed .state && node-red --userDir .state --settings .state/settings.js --port ${PROBANT_PORT}
before_each:
  - goto: /
  - expect_text: { text: Shout, timeout: 30 } # The editor loads in many stages.
claims:
  - id: inject
    says: An injected message reaches the debug sidebar
    steps:
      - press: Control+g
      - press: d
      - click: { css: .red-ui-flow-node-button, within: { css: "#start" } }
      - expect_text: Successfully injected
      - expect_text: HELLO
  - id: drag-node
    says: A node dragged from the palette can be deployed
    steps:
      - fill: { placeholder: filter nodes, value: delay }
      - drag: { text: delay, to: { css: "#red-ui-workspace-chart" } }
      - expect_text: delay 5s
      - click: Deploy
      - expect_text: Successfully deployed
      - reload: true
      - expect_text: delay 5s
  - id: rename
    says: A node is renamed in its dialog
    steps:
      - dblclick: Spare
      - fill: { label: Name, value: Reserve }
      - click: { role: button, name: Done }
      - expect_text: Reserve
      - expect_no_text: Spare
  - id: edit-code
    says: A function's code is edited in the code editor, and deployed
    allow: TextModelPart is disposed # Monaco's own error, if it closes while it still checks the code.
    steps:
      - dblclick: Shout
      - fill: { role: textbox, name: Editor content, value: "return { payload: 6 * 7 };" }
      - click: { role: button, name: Done }
      - click: Deploy
      - expect_text: Successfully deployed
      - http: { path: /flows, expect_json: [{ id: shout, func: "return { payload: 6 * 7 };" }] }
  - id: delete-undo
    says: The Delete key removes a node, and Control+Z brings it back
    steps:
      - click: { text: Spare, within: { css: "#red-ui-workspace-chart" } }
      - press: Delete
      - expect_no_text: Spare
      - press: Control+z
      - expect_text: Spare
  - id: wire
    says: Two nodes are wired by dragging from port to port
    steps:
      - expect_count: { css: .red-ui-flow-link, count: 2 }
      - drag: { css: "#shout .red-ui-flow-port-output", to: { css: "#spare .red-ui-flow-port-input" } }
      - expect_count: { css: .red-ui-flow-link, count: 3 }
  - id: search
    says: The search lists the nodes that match
    steps:
      - press: Control+f
      - type: shout
      - expect_text: { css: .red-ui-search-results-container, text: Shout }
      - expect_no_text: { css: .red-ui-search-results-container, text: Start }
  - id: import
    says: Nodes are imported from a file
    steps:
      - click: { css: "#red-ui-header-button-sidemenu" }
      - click: Import
      - upload: { text: select a file to import, file: note.json }
      - click: { role: button, name: Import }
      - expect_text: Imported note
  - id: export
    says: The flow is downloaded as JSON
    steps:
      - press: Control+e
      - click: { role: button, name: Download }
      - expect_download: { name: flows.json, contains: Shout }
  - id: context-menu
    says: A node is deleted from its context menu
    steps:
      - right_click: Spare
      - click: Delete selection
      - expect_no_text: { css: "#red-ui-workspace-chart", text: Spare }
      - expect_text: Show
