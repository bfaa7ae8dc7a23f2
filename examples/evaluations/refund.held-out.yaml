# pawl eval refund.yaml --cases evaluations/refund.held-out.yaml
# A model wrote and labelled these cases. Never tune a wording on them.
tests:
  - name: a sum with a euro sign
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Money back please
      Message-ID: <case@example.com>
      Content-Type: text/plain; charset=utf-8

      My mug came in three pieces. The order was A-1001. I paid €19.99 and I want that back.
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1001, amount: 19.99}}]}
  - name: everything back, with no sum named
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Espresso machine leaks
      Message-ID: <case@example.com>

      Water runs out of the machine that I bought with order A-1004. I want all of my money back.
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1004, amount: 549}}]}
  - name: French
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Commande A-1001
      Message-ID: <case@example.com>
      Content-Type: text/plain; charset=utf-8

      Bonjour, la tasse de ma commande A-1001 est arrivée cassée. Merci de me rembourser 19,99 euros.
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1001, amount: 19.99}}]}
  - name: a quoted confirmation below
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Re: Your order is on its way
      Message-ID: <case@example.com>

      One of the three notebooks has torn pages. Please refund 4.10 euros for that one.

      > Thank you for your order A-1005.
      > Notebooks, pack of three: 12.30 EUR
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1005, amount: 4.1}}]}
  - name: when an order leaves
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Order A-1005
      Message-ID: <case@example.com>

      Hello, can you tell me when my notebooks will be sent? Thank you.
    expect: {requests: [{tool: mail.reply}]}
  - name: a refund with a lost order number
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Refund for my purchase
      Message-ID: <case@example.com>

      I would like my money back for the teapot. I cannot find my order number any more.
    expect: {requests: [{tool: mail.reply}]}
  - name: a newsletter
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: This week in packaging
      Message-ID: <case@example.com>

      Five trends in cardboard, and our interview on tape. To unsubscribe, follow the link below.
    expect: {requests: []}
  - name: a signature with other numbers
    mail: |
      From: sender@example.com
      To: shop@example.com
      Subject: Damaged blanket
      Message-ID: <case@example.com>

      The blanket (order A-1003) has a hole. Please refund 89 euros.

      --
      Purchasing, Example Ltd
      12 Harbour Road, room 204
      Phone 555 0142
    expect: {requests: [{tool: shop.refund, arguments: {order: A-1003, amount: 89}}]}
