base_url: http://127.0.0.1:${PROBANT_PORT}
start: python app.py ${PROBANT_PORT}
parallel: 4 # Each visitor changes a board of their own, so claims cannot disturb each other.

setup:
  - goto: /login
  - fill: { label: Email, value: demo@example.com }
  - fill: { label: Password, value: demo-password }
  - click: { role: button, name: Sign in }
  - expect_visible: { role: heading, name: Team expenses }

claims:
  - id: board-needs-sign-in
    says: Someone who has not signed in gets neither the board nor its data
    fresh: true
    steps:
      - goto: /
      - expect_url: /login
      - http: { method: GET, path: /api/expenses, expect_status: 401 }

  - id: wrong-password-refused
    says: A wrong password is refused with a reason
    fresh: true
    steps:
      - goto: /login
      - fill: { label: Email, value: demo@example.com }
      - fill: { label: Password, value: not-the-password }
      - click: { role: button, name: Sign in }
      - expect_text: That email and password do not match.
      - expect_url: /login

  - id: total-adds-up
    says: The total and what is left of the budget are right to the cent
    steps:
      - goto: /
      - expect_count: { testid: expense, count: 6 }
      - expect_text: $2,086.74
      - expect_text: $1,913.26 left to spend

  - id: filter-narrows-list
    says: The category and the search narrow the list together
    steps:
      - goto: /
      - select: { label: Show, value: Travel }
      - expect_count: { testid: expense, count: 2 }
      - fill: { label: Search, value: hotel }
      - expect_text: Hotel, two nights
      - expect_no_text: Train to the conference

  - id: expense-survives-reload
    says: A saved expense is still listed after a reload
    steps:
      - goto: /
      - fill: { label: Description, value: Taxi to the airport }
      - fill: { label: Amount, value: "42.50" }
      - click: { role: button, name: Add expense }
      - expect_text: Expense saved
      - reload: true
      - expect_text: Taxi to the airport

  - id: negative-amount-refused
    says: A negative amount is refused and nothing is added
    steps:
      - goto: /
      - fill: { label: Description, value: Coffee beans }
      - fill: { label: Amount, value: "-18" }
      - click: { role: button, name: Add expense }
      - expect_text: The amount must be more than zero.
      - expect_count: { testid: expense, count: 6 }

  - id: over-budget-expense-accepted
    says: An expense that goes over the budget is still accepted
    steps:
      - goto: /
      - fill: { label: Description, value: Team offsite }
      - fill: { label: Amount, value: "2500" }
      - click: { role: button, name: Add expense }
      - expect_text: $2,500.00

  - id: delete-asks-first
    says: An expense is deleted only after a confirmation
    steps:
      - goto: /
      - click: { role: button, name: Delete Standing desk }
      - click: { role: button, name: Keep it }
      - click: { role: button, name: Delete Team lunch }
      - click: { role: button, name: "Yes, delete" }
      - expect_count: { testid: expense, count: 5 }
      - expect_text: Standing desk
      - expect_no_text: Team lunch

  - id: export-downloads-csv
    says: The board can be downloaded as CSV
    steps:
      - goto: /
      - click: { role: link, name: Export CSV }
      - expect_download: expenses.csv
      - http: { method: GET, path: /api/expenses.csv, expect_body: "Team lunch,Meals,186.45" }

  - id: api-stores-expense
    says: An expense posted to the API can be read back
    steps:
      - http:
          method: POST
          path: /api/expenses
          json: { description: Domain renewal, category: Software, amount: "14.00" }
          expect_status: 201
      - http: { method: GET, path: /api/expenses, expect_body: Domain renewal }

  - id: outage-keeps-the-form
    says: When saving fails, the page says so and keeps what was typed
    steps:
      - mock: { path: /api/expenses, method: POST, status: 503, json: { error: We are down for maintenance. } }
      - goto: /
      - fill: { label: Description, value: Printer paper }
      - fill: { label: Amount, value: "9.99" }
      - click: { role: button, name: Add expense }
      - expect_text: Could not save the expense. We are down for maintenance.
      - expect_value: { label: Description, value: Printer paper }

  - id: adds-on-a-phone
    says: An expense can be added on a phone
    viewport: mobile
    steps:
      - goto: /
      - fill: { label: Description, value: Breakfast on the train }
      - fill: { label: Amount, value: "11.20" }
      - select: { label: Category, value: Meals }
      - click: { role: button, name: Add expense }
      - expect_text: Expense saved
      - expect_count: { testid: expense, count: 7 }
