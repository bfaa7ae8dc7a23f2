# pawl eval lead.yaml --cases evaluations/lead.held-out.yaml
# A model wrote and labelled these cases. Never tune a wording on them.
tests:
  - name: office lamps
    input: {name: "Facilities", email: "c@example.com", company: "Example Labs", message: "We are moving offices and are looking for about 35 desk lamps."}
    expect: {requests: [{tool: mail.send, arguments: {body: {$matches: '.{40,}'}}}]}
  - name: spam
    input: {name: "Winner", email: "f@example.com", message: "Congratulations! You have won a prize. Send us your bank details to claim it."}
    expect: {requests: []}
  - name: a vague interest
    input: {name: "Cafe", email: "i@example.com", message: "We are opening a cafe in spring and would like to buy two espresso machines."}
    expect: {requests: [{tool: mail.send, arguments: {body: {$matches: '.{40,}'}}}]}
