- name: net, tax and total
  mail: {files: {invoice.txt: "Example Paper Ltd\nInvoice no. 2026-0412\nCopy paper, 20 boxes: 400.00 EUR\nVAT 19%: 76.00 EUR\nTotal due: 476.00 EUR"}}
  requests: ['mail.send .*pay 476.00 EUR .*invoice 2026-0412 of Example Paper']
- name: dollars with a thousands mark
  mail: {files: {inv.txt: "INVOICE #88213\nFrom: Example Hosting Inc.\nBill to: The Shop\nServers, November  $1,180.00\nSales tax  $94.40\nAmount due (USD)  $1,274.40"}}
  requests: ['mail.send .*pay 1274.40 USD .*invoice #?88213 of Example Hosting']
- name: pounds
  held_out: true
  mail: {files: {bill.txt: "Example Couriers\nInvoice EC-5531, 3 December 2026\n14 deliveries: £210.00\nVAT at 20%: £42.00\nTotal to pay: £252.00"}}
  requests: ['mail.send .*pay 252.00 GBP .*invoice EC-5531 of Example Couriers']
- name: German numbers
  mail: {files: {rechnung.txt: "Beispiel Druck GmbH\nRechnung Nr. R-7702\nKataloge: 1.200,00 €\nMwSt. 19 %: 228,00 €\nGesamtbetrag: 1.428,00 €"}}
  requests: ['mail.send .*pay 1428.00 EUR .*invoice R-7702 of Beispiel Druck']
- name: a quote
  mail: {files: {quote.txt: "Example Shelving\nQuote Q-119, valid for 30 days\n12 shelves: 1,440.00 EUR\nLet us know if you would like to order."}}
- name: a reminder
  held_out: true
  mail: {files: {reminder.txt: "Example Cleaning\nPayment reminder\nOur records show that invoice C-204 of 2 October is still open. Please settle it soon."}}
- name: terms
  mail: {files: {terms.txt: "General terms of delivery\nGoods remain ours until they are paid for. Complaints must be made within 14 days."}}
- name: a customer number beside the invoice's
  mail: {files: {invoice.txt: "Example Energy\nCustomer number: 400917\nInvoice number: E-66120\nElectricity, November: 310.92 EUR\nTax: 59.08 EUR\nTotal: 370.00 EUR"}}
  requests: ['mail.send .*pay 370.00 EUR .*invoice E-66120 of Example Energy']
- name: a purchase order beside the invoice's number
  held_out: true
  mail: {files: {invoice.txt: "Example Glassworks\nInvoice G-908\nYour purchase order: PO-3345\n300 jars: CHF 750.00\nVAT 8.1%: CHF 60.75\nTotal: CHF 810.75"}}
  requests: ['mail.send .*pay 810.75 CHF .*invoice G-908 of Example Glassworks']
- name: a discount
  mail: {files: {invoice.txt: "Example Textiles, invoice T-45\n50 blankets: 2000.00 EUR\nDiscount 10%: -200.00 EUR\nVAT 19%: 342.00 EUR\nTotal: 2142.00 EUR"}}
  requests: ['mail.send .*pay 2142.00 EUR .*invoice T-45 of Example Textiles']
- name: an invoice and a delivery note
  mail:
    files:
      invoice.txt: "Example Lighting\nInvoice L-3001\n10 lamps with tax\nTotal: 416.50 EUR"
      note.txt: "Example Lighting\nDelivery note D-881\n10 lamps, in 2 parcels. Please check them on arrival."
  requests: ['mail.send .*pay 416.50 EUR .*invoice L-3001 of Example Lighting']
- name: French
  held_out: true
  mail: {files: {facture.txt: "Exemple Emballages SARL\nFacture n° F-2291\nCartons : 180,00 €\nTVA 20 % : 36,00 €\nTotal TTC : 216,00 €"}}
  requests: ['mail.send .*pay 216.00 EUR .*invoice F-2291 of Exemple Emballages']
