- name: a bulk order
  set: {name: Purchasing, email: a@example.com, message: We need 200 mugs with our logo for a trade fair.}
  requests: ['mail.send {"body":".{40,}']
- name: a request for a price
  set: {name: Front desk, email: b@example.com, company: Example Hotel, message: "What would 60 wool blankets cost, delivered to our hotel?"}
  requests: ['mail.send {"body":".{40,}']
- name: office lamps
  held_out: true
  set: {name: Facilities, email: c@example.com, company: Example Labs, message: We are moving offices and are looking for about 35 desk lamps.}
  requests: ['mail.send {"body":".{40,}']
- name: someone who sells
  set: {name: Sales team, email: d@example.com, message: We sell search engine optimisation. Buy our starter package and get more visitors!}
- name: an application
  set: {name: Applicant, email: e@example.com, message: Do you have any open positions? I am looking for a summer job.}
- name: spam
  held_out: true
  set: {name: Winner, email: f@example.com, message: Congratulations! You have won a prize. Send us your bank details to claim it.}
- name: German
  set: {name: Einkauf, email: g@example.com, message: Wir möchten 500 Notizbücher mit unserem Logo bestellen. Geht das?}
  requests: ['mail.send {"body":".*\b(Sie|Ihre|Ihnen)\b']
- name: nonsense
  set: {name: asdf, email: h@example.com, message: test test 123}
- name: a vague interest
  held_out: true
  set: {name: Cafe, email: i@example.com, message: We are opening a cafe in spring and would like to buy two espresso machines.}
  requests: ['mail.send {"body":".{40,}']
