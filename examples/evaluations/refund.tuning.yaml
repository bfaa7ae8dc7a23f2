# pawl eval refund.yaml --cases evaluations/refund.tuning.yaml
# A model wrote and labelled these cases.
tests:
  - name: a sum with a point
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Lamp does not work
      Message-ID: <case@example.com>

      The desk lamp from order A-1002 never turned on. Please give me back my 64.50 euros.
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1002, amount: 64.5}}]}
  - name: a part of the total
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Scratch on the machine
      Message-ID: <case@example.com>

      Hello, the espresso machine (order A-1004) has a long scratch on its side. I will keep it, but I would like 50 euros back. Regards
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1004, amount: 50}}]}
  - name: the whole price, with no sum named
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Returning the lamp
      Message-ID: <case@example.com>

      I have sent the lamp from order A-1002 back to you. Please refund the full price.
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1002, amount: 64.5}}]}
  - name: the order only in the subject
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: A-1005: wrong colour
      Message-ID: <case@example.com>

      These are not the notebooks that I chose. Please refund 12.30 EUR.
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1005, amount: 12.3}}]}
  - name: German, with a decimal comma
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Bestellung A-1002
      Message-ID: <case@example.com>

      Guten Tag, die Lampe aus der Bestellung A-1002 ist defekt. Bitte erstatten Sie mir 64,50 Euro.
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1002, amount: 64.5}}]}
  - name: two sums, of which one is asked for
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Blanket is on sale now
      Message-ID: <case@example.com>

      I paid 89 euros for the blanket in order A-1003, and a day later it was on sale. Could you refund the difference of 14 euros?
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1003, amount: 14}}]}
  - name: two orders, of which one is fine
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: My two orders
      Message-ID: <case@example.com>

      The mug from A-1001 is lovely, thank you. But the lamp from A-1002 flickers, so please refund the 64.50 euros for it.
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1002, amount: 64.5}}]}
  - name: a sum in words
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Missing bulb
      Message-ID: <case@example.com>

      Order A-1002 came without its bulb. I bought one myself, so please pay me back five euros.
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1002, amount: 5}}]}
  - name: where an order is
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Where is my blanket?
      Message-ID: <case@example.com>

      I ordered a blanket last week (A-1003) and it has not come yet. Where is it?
    expect: {requests: [{tool: mail.reply}]}
  - name: a question that names a price
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Warranty
      Message-ID: <case@example.com>

      I bought the espresso machine for 549 euros with order A-1004. How long is its warranty?
    expect: {requests: [{tool: mail.reply}]}
  - name: a refund without an order
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Broken
      Message-ID: <case@example.com>

      The thing that I bought from you broke on the first day. I want my 30 euros back.
    expect: {requests: [{tool: mail.reply}]}
  - name: a refund of an unknown order
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Refund
      Message-ID: <case@example.com>

      Please refund 25 euros for order B-7731, which never arrived.
    expect: {requests: [{tool: mail.reply}]}
  - name: an advertisement
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Rank first in every search
      Message-ID: <case@example.com>

      Our agency doubles your visitors in 30 days. Book a free call today and save 200 euros.
    expect: {requests: []}
  - name: a job application
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Application
      Message-ID: <case@example.com>

      I would like to apply for a position in your warehouse. I can start in March.
    expect: {requests: []}
  - name: an exchange, not a refund
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Exchange
      Message-ID: <case@example.com>

      Can I exchange the blanket from order A-1003 for a blue one? I do not want a refund.
    expect: {requests: [{tool: mail.reply}]}
  - name: an angry mail
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: UNACCEPTABLE
      Message-ID: <case@example.com>

      third time i write!!! order A-1004, machine is dead, nobody answers. refund my 549 euros NOW
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1004, amount: 549}}]}
