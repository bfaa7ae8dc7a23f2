# pawl test labels.test.yaml
tests:
  - name: a mail gets each label that was chosen
    input: {item: {id: m1, subject: Reselling, body: "May we resell your product, and does it run offline?"}}
    mocks:
      models: {choose: {fields: {labels: [Partners, Questions]}}}
      tools: {gmail.add_label: {declared: true}}
    expect:
      calls:
        - {tool: gmail.add_label, arguments: {id: m1, label: Partners}}
        - {tool: gmail.add_label, arguments: {id: m1, label: Questions}}
