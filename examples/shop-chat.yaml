# pawl knowledge add handbook handbook.md
# pawl chat shop-chat.yaml
# After `pawl publish shop-chat.yaml`, `pawl serve` has its page at /chat/shop-chat, and its widget at /chat/shop-chat/widget.js.
name: shop-chat
description: Answers a shop's visitors from its handbook, and refunds what staff approve.

trigger:
  type: chat                       # fills message, files, conversation and sender
  public: true
  origins: [https://shop.example]  # the sites that may show the widget

steps:
  answer:
    agent: >-
      Help a visitor of our shop with their {{ message }}. Answer questions from the handbook, and say so if it has no answer.
      If they ask for money back, look the order up, and then refund it. Say that money was paid only once the refund has succeeded.
    knowledge: [handbook]
    tools:
      - flow.find_order
      - tool: shop.refund          # it writes, so it waits for staff; the visitor cannot approve it
        approval: {allowances: true}   # staff may sign for small refunds ahead of time

flows:
  Find order:                      # anyone may type an order's number, so the agent never sees the customer's address
    description: Gives an order's item, status and total in euros.
    params:
      order_id: {type: text, description: "The order's number, such as A-1001"}
    fields:
      found: text
    steps:
      look:
        action: shop.get_order
        with: {id: "{{ input.order_id }}"}
        result: {found: "{{ result.item }}, {{ result.status }}, total {{ result.total }}, refunded {{ result.refunded }}"}
    result: "{{ found }}"
