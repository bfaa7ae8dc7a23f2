# pawl test statements.test.yaml
tests:
  - name: a statement becomes a table
    event: true
    input: {item: {id: f1, name: march.png, media_type: image/png}}
    mocks:
      tools:
        google-drive.download_file: {file: {$file: ../ledger/ledger.png}}
        google-drive.upload_file: {id: f2}
      models:
        read: {fields: {payments: [{date: "2027-03-02", payee: Bakery, amount: 4.50, category: food}]}}
      answers: {save: approve}
    expect:
      called:
        - {tool: data.write, arguments: {name: ledger.png.csv, rows: [{date: "2027-03-02", payee: Bakery, amount: 4.50, category: food}]}}
        - {tool: google-drive.upload_file, arguments: {folder: TABLES_FOLDER_ID}}

  - name: another kind of file is left alone
    event: true
    input: {item: {id: f3, name: notes.txt, media_type: text/plain}}
    expect: {status: discarded}
