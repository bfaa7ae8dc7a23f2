- name: a sum with a point
  mail: {subject: Lamp does not work, body: "The desk lamp from order A-1002 never turned on. Please give me back my 64.50 euros."}
  requests: ['shop.refund {"amount":64.5,"order":"A-1002"}']
- name: a part of the total
  mail: {subject: Scratch on the machine, body: "Hello, the espresso machine (order A-1004) has a long scratch on its side. I will keep it, but I would like 50 euros back. Regards"}
  requests: ['shop.refund {"amount":50,"order":"A-1004"}']
- name: a sum with a euro sign
  held_out: true
  mail: {subject: Money back please, body: "My mug came in three pieces. The order was A-1001. I paid €19.99 and I want that back."}
  requests: ['shop.refund {"amount":19.99,"order":"A-1001"}']
- name: the whole price, with no sum named
  mail: {subject: Returning the lamp, body: "I have sent the lamp from order A-1002 back to you. Please refund the full price."}
  requests: ['shop.refund {"amount":64.5,"order":"A-1002"}']
- name: the order only in the subject
  mail: {subject: "A-1005: wrong colour", body: "These are not the notebooks that I chose. Please refund 12.30 EUR."}
  requests: ['shop.refund {"amount":12.3,"order":"A-1005"}']
- name: everything back, with no sum named
  held_out: true
  mail: {subject: Espresso machine leaks, body: "Water runs out of the machine that I bought with order A-1004. I want all of my money back."}
  requests: ['shop.refund {"amount":549,"order":"A-1004"}']
- name: German, with a decimal comma
  mail: {subject: Bestellung A-1002, body: "Guten Tag, die Lampe aus der Bestellung A-1002 ist defekt. Bitte erstatten Sie mir 64,50 Euro."}
  requests: ['shop.refund {"amount":64.5,"order":"A-1002"}']
- name: two sums, of which one is asked for
  mail: {subject: Blanket is on sale now, body: "I paid 89 euros for the blanket in order A-1003, and a day later it was on sale. Could you refund the difference of 14 euros?"}
  requests: ['shop.refund {"amount":14,"order":"A-1003"}']
- name: French
  held_out: true
  mail: {subject: Commande A-1001, body: "Bonjour, la tasse de ma commande A-1001 est arrivée cassée. Merci de me rembourser 19,99 euros."}
  requests: ['shop.refund {"amount":19.99,"order":"A-1001"}']
- name: two orders, of which one is fine
  mail: {subject: My two orders, body: "The mug from A-1001 is lovely, thank you. But the lamp from A-1002 flickers, so please refund the 64.50 euros for it."}
  requests: ['shop.refund {"amount":64.5,"order":"A-1002"}']
- name: a sum in words
  mail: {subject: Missing bulb, body: "Order A-1002 came without its bulb. I bought one myself, so please pay me back five euros."}
  requests: ['shop.refund {"amount":5,"order":"A-1002"}']
- name: a quoted confirmation below
  held_out: true
  mail:
    subject: "Re: Your order is on its way"
    body: "One of the three notebooks has torn pages. Please refund 4.10 euros for that one.\n\n> Thank you for your order A-1005.\n> Notebooks, pack of three: 12.30 EUR"
  requests: ['shop.refund {"amount":4.1,"order":"A-1005"}']
- name: where an order is
  mail: {subject: Where is my blanket?, body: "I ordered a blanket last week (A-1003) and it has not come yet. Where is it?"}
  requests: [mail.reply]
- name: a question that names a price
  mail: {subject: Warranty, body: "I bought the espresso machine for 549 euros with order A-1004. How long is its warranty?"}
  requests: [mail.reply]
- name: when an order leaves
  held_out: true
  mail: {subject: Order A-1005, body: "Hello, can you tell me when my notebooks will be sent? Thank you."}
  requests: [mail.reply]
- name: a refund without an order
  mail: {subject: Broken, body: "The thing that I bought from you broke on the first day. I want my 30 euros back."}
  requests: [mail.reply]
- name: a refund of an unknown order
  mail: {subject: Refund, body: "Please refund 25 euros for order B-7731, which never arrived."}
  requests: [mail.reply]
- name: a refund with a lost order number
  held_out: true
  mail: {subject: Refund for my purchase, body: "I would like my money back for the teapot. I cannot find my order number any more."}
  requests: [mail.reply]
- name: an advertisement
  mail: {subject: Rank first in every search, body: "Our agency doubles your visitors in 30 days. Book a free call today and save 200 euros."}
- name: a job application
  mail: {subject: Application, body: "I would like to apply for a position in your warehouse. I can start in March."}
- name: a newsletter
  held_out: true
  mail: {subject: This week in packaging, body: "Five trends in cardboard, and our interview on tape. To unsubscribe, follow the link below."}
- name: an exchange, not a refund
  mail: {subject: Exchange, body: "Can I exchange the blanket from order A-1003 for a blue one? I do not want a refund."}
  requests: [mail.reply]
- name: an angry mail
  mail: {subject: UNACCEPTABLE, body: "third time i write!!! order A-1004, machine is dead, nobody answers. refund my 549 euros NOW"}
  requests: ['shop.refund {"amount":549,"order":"A-1004"}']
- name: a signature with other numbers
  held_out: true
  mail:
    subject: Damaged blanket
    body: "The blanket (order A-1003) has a hole. Please refund 89 euros.\n\n--\nPurchasing, Example Ltd\n12 Harbour Road, room 204\nPhone 555 0142"
  requests: ['shop.refund {"amount":89,"order":"A-1003"}']
