# pawl test papers.test.yaml
mocks:
  knowledge: {papers: The warranty lasts seven years.}

tests:
  - name: a file is kept
    input:
      message: Keep this.
      files: [{name: warranty.txt, content: U2V2ZW4geWVhcnMu}]
    mocks:
      tools: {knowledge.add: {name: warranty.txt, passages: 1}}
    expect:
      calls: [{tool: knowledge.add, arguments: {collection: papers, name: warranty.txt}}]
      response: {body: You can now ask about warranty.txt.}

  - name: a question goes to the agent
    input: {message: "How long is the warranty?"}
    mocks:
      models: {answer: Seven years.}
    expect: {path: [sort, answer], calls: []}
