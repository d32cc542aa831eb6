base_url: http://127.0.0.1:${PROBANT_PORT}
start: streamlit run app.py --server.port ${PROBANT_PORT}
before_each:
  - goto: /
  - expect_text: { text: "Total: 3", timeout: 30 } # The widgets load one by one.
claims:
  - id: add
    says: An order is added to the list
    steps:
      - fill: { label: Name, value: Grace }
      - click: { role: button, name: Add }
      - expect_text: "Grace: Small"
      - expect_no_text: A name is required
  - id: needs-name
    says: An order without a name is refused
    steps:
      - click: { role: button, name: Add }
      - expect_text: { role: alert, text: A name is required }
  - id: choose
    says: The size and the extras set the price
    steps:
      - click: { role: combobox, name: Size }
      - click: { role: option, name: Large }
      - type: { label: Extras, value: Milk }
      - click: { role: option, name: Milk }
      - expect_text: "Total: 6"
  - id: tick
    says: The checkbox and the radio buttons change the summary
    steps:
      - check: Take away
      - check: Card
      - expect_text: by card, to go
  - id: slide
    says: The slider multiplies the price
    steps:
      - press: { role: slider, name: Cups, key: ArrowRight }
      - expect_value: { role: slider, name: Cups, value: 2 }
      - expect_text: "Total: 6"
  - id: clear
    says: The orders are cleared after a confirmation
    steps:
      - click: { role: button, name: Clear }
      - click: { role: button, name: "Yes, clear" }
      - expect_hidden: { role: dialog }
      - expect_no_text: "Ada: Small"
  - id: upload
    says: An uploaded sheet is read
    steps:
      - click: { role: tab, name: Files }
      - upload: { label: Order sheet, file: sheet.csv }
      - expect_text: "Lines read: 2"
  - id: export
    says: The orders can be downloaded
    steps:
      - click: { role: tab, name: Files }
      - click: { role: button, name: Export }
      - expect_download: { name: orders.txt, contains: Ada }
  - id: chat
    says: A question gets an answer
    steps:
      - click: { role: tab, name: Chat }
      - fill: { placeholder: Ask the barista, value: Any decaf }
      - press: Enter
      - expect_text: "You asked: Any decaf"
