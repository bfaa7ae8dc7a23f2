# pawl eval invoice.yaml --cases evaluations/invoice.tuning.yaml
# A model wrote and labelled these cases.
tests:
  - name: net, tax and total
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=invoice.txt

      Example Paper Ltd
      Invoice no. 2026-0412
      Copy paper, 20 boxes: 400.00 EUR
      VAT 19%: 76.00 EUR
      Total due: 476.00 EUR
      --part--
    expect: {requests: [{tool: mail.send, arguments: {subject: {$matches: 'invoice 2026-0412 of Example Paper'}, body: {$matches: 'pay 476.00 EUR'}}}]}
  - name: dollars with a thousands mark
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=inv.txt

      INVOICE #88213
      From: Example Hosting Inc.
      Bill to: The Shop
      Servers, November  $1,180.00
      Sales tax  $94.40
      Amount due (USD)  $1,274.40
      --part--
    expect: {requests: [{tool: mail.send, arguments: {subject: {$matches: 'invoice #?88213 of Example Hosting'}, body: {$matches: 'pay 1274.40 USD'}}}]}
  - name: German numbers
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=rechnung.txt

      Beispiel Druck GmbH
      Rechnung Nr. R-7702
      Kataloge: 1.200,00 €
      MwSt. 19 %: 228,00 €
      Gesamtbetrag: 1.428,00 €
      --part--
    expect: {requests: [{tool: mail.send, arguments: {subject: {$matches: 'invoice R-7702 of Beispiel Druck'}, body: {$matches: 'pay 1428.00 EUR'}}}]}
  - name: a quote
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=quote.txt

      Example Shelving
      Quote Q-119, valid for 30 days
      12 shelves: 1,440.00 EUR
      Let us know if you would like to order.
      --part--
    expect: {requests: []}
  - name: terms
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=terms.txt

      General terms of delivery
      Goods remain ours until they are paid for. Complaints must be made within 14 days.
      --part--
    expect: {requests: []}
  - name: a customer number beside the invoice's
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=invoice.txt

      Example Energy
      Customer number: 400917
      Invoice number: E-66120
      Electricity, November: 310.92 EUR
      Tax: 59.08 EUR
      Total: 370.00 EUR
      --part--
    expect: {requests: [{tool: mail.send, arguments: {subject: {$matches: 'invoice E-66120 of Example Energy'}, body: {$matches: 'pay 370.00 EUR'}}}]}
  - name: a discount
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=invoice.txt

      Example Textiles, invoice T-45
      50 blankets: 2000.00 EUR
      Discount 10%: -200.00 EUR
      VAT 19%: 342.00 EUR
      Total: 2142.00 EUR
      --part--
    expect: {requests: [{tool: mail.send, arguments: {subject: {$matches: 'invoice T-45 of Example Textiles'}, body: {$matches: 'pay 2142.00 EUR'}}}]}
  - name: an invoice and a delivery note
    mail: |
      From: sender@example.com
      To: shop@example.com
      Message-ID: <case@example.com>
      Content-Type: multipart/mixed; boundary=part

      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=invoice.txt

      Example Lighting
      Invoice L-3001
      10 lamps with tax
      Total: 416.50 EUR
      --part
      Content-Type: text/plain; charset=utf-8
      Content-Disposition: attachment; filename=note.txt

      Example Lighting
      Delivery note D-881
      10 lamps, in 2 parcels. Please check them on arrival.
      --part--
    expect: {requests: [{tool: mail.send, arguments: {subject: {$matches: 'invoice L-3001 of Example Lighting'}, body: {$matches: 'pay 416.50 EUR'}}}]}
