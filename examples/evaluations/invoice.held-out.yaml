# pawl eval invoice.yaml --cases evaluations/invoice.held-out.yaml
# A model wrote and labelled these cases. Never tune a wording on them.
tests:
  - name: pounds
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=bill.txt

      Example Couriers
      Invoice EC-5531, 3 December 2026
      14 deliveries: £210.00
      VAT at 20%: £42.00
      Total to pay: £252.00
      --part--
    expect: {requests: [{tool: mail.send, arguments: {subject: {$matches: 'invoice EC-5531 of Example Couriers'}, body: {$matches: 'pay 252.00 GBP'}}}]}
  - name: a reminder
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=reminder.txt

      Example Cleaning
      Payment reminder
      Our records show that invoice C-204 of 2 October is still open. Please settle it soon.
      --part--
    expect: {requests: []}
  - name: a purchase order beside the invoice's number
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=invoice.txt

      Example Glassworks
      Invoice G-908
      Your purchase order: PO-3345
      300 jars: CHF 750.00
      VAT 8.1%: CHF 60.75
      Total: CHF 810.75
      --part--
    expect: {requests: [{tool: mail.send, arguments: {subject: {$matches: 'invoice G-908 of Example Glassworks'}, body: {$matches: 'pay 810.75 CHF'}}}]}
  - name: French
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=facture.txt

      Exemple Emballages SARL
      Facture n° F-2291
      Cartons : 180,00 €
      TVA 20 % : 36,00 €
      Total TTC : 216,00 €
      --part--
    expect: {requests: [{tool: mail.send, arguments: {subject: {$matches: 'invoice F-2291 of Exemple Emballages'}, body: {$matches: 'pay 216.00 EUR'}}}]}
