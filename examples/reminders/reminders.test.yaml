# pawl test reminders.test.yaml
tests:
  - name: only an invoice on a reminder's day gets one
    input: {scheduled_at: "2027-03-15T09:00:00+01:00"}
    mocks:
      tools:
        google-sheets.read_rows:
          rows:
            - {Invoice: I-1, Email: one@example.com, Amount: 120.5, Due: "2027-03-01"}
            - {Invoice: I-2, Email: two@example.com, Amount: 80, Due: "2027-03-02"}
        google-sheets.update_rows: {declared: true}
        mail.send: {declared: true}
      answers: {remind: approve}
    expect:
      calls:
        - {tool: google-sheets.read_rows}
        - tool: mail.send
          arguments: {to: one@example.com, body: We have not received your payment of 120.50. Please pay it this week.}
        - {tool: google-sheets.update_rows, arguments: {where: {Invoice: I-1}, values: {Reminded: "2027-03-15"}}}
