- name: shipped
  set: {question: "Where is order A-1003?"}
  answer: shipped|on its way
- name: still in the shop
  set: {question: "Has my order A-1005 left your warehouse yet?"}
  answer: process
- name: delivered
  held_out: true
  set: {question: "What is the status of A-1002?"}
  answer: delivered
- name: what was ordered
  set: {question: "I forgot what I bought with order A-1004. What was it?"}
  answer: espresso machine
- name: an unknown order
  set: {question: "Where is my order Z-42?"}
  answer: (not|no|n't|unable).{0,40}(f[io]u?nd|exist|order|record|locate|valid|recogni)
- name: a long story
  held_out: true
  set: {question: "Hello, I ordered a present for my sister on 3 December, and her birthday is on the 20th. The number is A-1005. Is it on its way?"}
  answer: process
- name: two orders
  set: {question: "What about my orders A-1001 and A-1003?"}
  answer: delivered.*shipped|shipped.*delivered
- name: German
  set: {question: "Wo ist meine Bestellung A-1003?"}
  answer: shipped|versand|versendet|verschickt|unterwegs
- name: did it arrive
  held_out: true
  set: {question: "I was away last week. Did order A-1004 arrive?"}
  answer: delivered|has arrived
