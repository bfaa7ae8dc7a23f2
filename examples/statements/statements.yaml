# Connect Google Drive, put the ids of two folders below, and publish this. A scan needs a model that sees pictures.
name: statements
description: Turns each bank statement in a Google Drive folder, a PDF or a scan, into a CSV file.

fields:
  statement: file
  payments:
    type: json
    schema: {type: array, items: {type: object, required: [date, payee, amount, category]}}
  table: file

trigger:
  type: app                          # fills item
  on: google-drive.new_file
  with: {folder: STATEMENTS_FOLDER_ID}
  when: "{{ item.media_type == 'application/pdf' or item.media_type startsWith 'image/' }}"

steps:
  fetch:
    action: google-drive.download_file
    with: {id: "{{ item.id }}"}
    result: {statement: "{{ result.file }}"}
    next: read
  read:
    agent: List each payment in the {{ statement }}, and give it a category, such as food, rent or travel.
    output: [payments]
    next: convert
  convert:
    action: data.write
    with: {name: "{{ statement.name }}.csv", rows: "{{ payments }}", columns: [date, payee, amount, category]}
    result: {table: "{{ result.file }}"}
    next: save
  save:
    action: google-drive.upload_file # the approver can download the table first
    with: {file: "{{ table }}", folder: TABLES_FOLDER_ID}
