# Connect Google Sheets and a mail account, put your spreadsheet's id below, and publish this.
# The sheet has the columns Invoice, Email, Amount, Due, Status and Reminded.
name: reminders
description: Reminds customers of invoices in Google Sheets that are 7, 14 or 30 days overdue. It needs no model.

fields:
  spreadsheet: {type: text, default: SPREADSHEET_ID}
  wording:
    type: json
    default:
      "7": Perhaps it has slipped your mind.
      "14": Please pay it this week.
      "30": This is our last reminder.
  unpaid: json

trigger: {type: schedule, cron: "0 9 * * *", timezone: Europe/Berlin}

steps:
  read:
    action: google-sheets.read_rows
    with: {spreadsheet: "{{ spreadsheet }}", where: {Status: open}}
    result: {unpaid: "{{ map(result.rows, merge(#, {days: string((day(scheduled_at) - date(.Due)).Days())})) }}"}
    next: each
  each:
    for_each: "{{ filter(unpaid, .days in wording) }}"
    steps:
      remind:
        action: mail.send
        with:
          to: "{{ item.Email }}"
          subject: Invoice {{ item.Invoice }} is {{ item.days }} days overdue
          body: "We have not received your payment of {{ fixed(item.Amount) }}. {{ wording[item.days] }}"
        next: note
        on_deny: end
      note:
        action: google-sheets.update_rows
        approval: false              # it only records the mail that was approved
        with:
          spreadsheet: "{{ spreadsheet }}"
          where: {Invoice: "{{ item.Invoice }}"}
          values: {Reminded: "{{ day(scheduled_at) }}"}
