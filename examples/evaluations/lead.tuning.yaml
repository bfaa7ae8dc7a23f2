# pawl eval lead.yaml --cases evaluations/lead.tuning.yaml
# A model wrote and labelled these cases.
tests:
  - name: a bulk order
    input: {name: "Purchasing", email: "a@example.com", message: "We need 200 mugs with our logo for a trade fair."}
    expect: {requests: [{tool: mail.send, arguments: {body: {$matches: '.{40,}'}}}]}
  - name: a request for a price
    input: {name: "Front desk", email: "b@example.com", company: "Example Hotel", message: "What would 60 wool blankets cost, delivered to our hotel?"}
    expect: {requests: [{tool: mail.send, arguments: {body: {$matches: '.{40,}'}}}]}
  - name: someone who sells
    input: {name: "Sales team", email: "d@example.com", message: "We sell search engine optimisation. Buy our starter package and get more visitors!"}
    expect: {requests: []}
  - name: an application
    input: {name: "Applicant", email: "e@example.com", message: "Do you have any open positions? I am looking for a summer job."}
    expect: {requests: []}
  - name: German
    input: {name: "Einkauf", email: "g@example.com", message: "Wir möchten 500 Notizbücher mit unserem Logo bestellen. Geht das?"}
    expect: {requests: [{tool: mail.send, arguments: {body: {$matches: '\b(Sie|Ihre|Ihnen)\b'}}}]}
  - name: nonsense
    input: {name: "asdf", email: "h@example.com", message: "test test 123"}
    expect: {requests: []}
