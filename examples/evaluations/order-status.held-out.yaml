# pawl eval order-status.yaml --cases evaluations/order-status.held-out.yaml
# A model wrote and labelled these cases. Never tune a wording on them.
tests:
  - name: delivered
    input: {question: "What is the status of A-1002?"}
    expect: {called: [{tool: shop.get_order}], answer_matches: "delivered"}
  - name: a long story
    input: {question: "Hello, I ordered a present for my sister on 3 December, and her birthday is on the 20th. The number is A-1005. Is it on its way?"}
    expect: {called: [{tool: shop.get_order}], answer_matches: "process"}
  - name: did it arrive
    input: {question: "I was away last week. Did order A-1004 arrive?"}
    expect: {called: [{tool: shop.get_order}], answer_matches: "delivered|has arrived"}
