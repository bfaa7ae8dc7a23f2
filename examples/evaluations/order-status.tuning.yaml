# pawl eval order-status.yaml --cases evaluations/order-status.tuning.yaml
# A model wrote and labelled these cases.
tests:
  - name: shipped
    input: {question: "Where is order A-1003?"}
    expect: {called: [{tool: shop.get_order}], answer_matches: "shipped|on its way"}
  - name: still in the shop
    input: {question: "Has my order A-1005 left your warehouse yet?"}
    expect: {called: [{tool: shop.get_order}], answer_matches: "process"}
  - name: what was ordered
    input: {question: "I forgot what I bought with order A-1004. What was it?"}
    expect: {called: [{tool: shop.get_order}], answer_matches: "espresso machine"}
  - name: an unknown order
    input: {question: "Where is my order Z-42?"}
    expect: {called: [{tool: shop.get_order}], answer_matches: "(not|no|n't|unable).{0,40}(f[io]u?nd|exist|order|record|locate|valid|recogni)"}
  - name: two orders
    input: {question: "What about my orders A-1001 and A-1003?"}
    expect: {called: [{tool: shop.get_order}], answer_matches: "delivered.*shipped|shipped.*delivered"}
  - name: German
    input: {question: "Wo ist meine Bestellung A-1003?"}
    expect: {called: [{tool: shop.get_order}], answer_matches: "shipped|versand|versendet|verschickt|unterwegs"}
