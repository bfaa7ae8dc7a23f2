# One turn of a design chat. Its writes need no approval: they reach only the draft, and can be undone.
name: design
description: Builds and refines a workflow's draft, one message of its design chat at a time.

fields:
  chat: {type: text, description: The design chat so far}
  skill: {type: text, description: The instructions that the workflow is to follow}
  available: {type: text, description: What the workflow can use}
  draft: {type: text, description: "The workflow as it stands, and what check reports"}
  message: {type: text, description: What you are asked now}
  outline: {type: text, description: What the workflow does}
  standing: {type: text, description: The design chat so far}
  basis: {type: text, description: Identifies what the summary is written from}
  state: {type: choice, options: [empty, faulty, changed, unchanged]}
  description: {type: text, description: "One short sentence for the people who start the workflow: what it does"}
  prompt: {type: text, description: "A few sentences of context for the workflow's agents: its purpose, and the rules that hold in every step"}

trigger:
  form: [chat, skill, available, draft, message]

steps:
  design:
    title: Design
    agent: See guide.md.
    input: [available, skill, chat, draft, message]
    max_calls: 100
    tools:
      - draft.list_tools
      - draft.read
      - {tool: draft.build, approval: false}
      - {tool: draft.set_trigger, approval: false}
      - {tool: draft.set_field, approval: false}
      - {tool: draft.set_agent, approval: false}
      - {tool: draft.set_action, approval: false}
      - {tool: draft.set_condition, approval: false}
      - {tool: draft.set_task, approval: false}
      - {tool: draft.bind_tool, approval: false}
      - {tool: draft.remove, approval: false}
      - {tool: draft.edit, approval: false}
    next: review
  review:
    title: Check
    action: draft.review
    result:
      state: "{{ result.state }}"
      draft: "{{ result.draft }}"
      standing: "{{ result.standing }}"
      outline: "{{ result.outline }}"
      basis: "{{ result.basis }}"
    next: mend
  mend:
    condition: state
    rules:
      - {one_of: [empty, faulty], next: design}
    otherwise: built
    rounds: 2
    on_limit: built
  built:
    condition: state
    rules:
      - {one_of: [changed, faulty], next: summarise}
    otherwise: close
  summarise:
    title: Summarise
    agent: >-
      A workflow has been designed in a chat. Write its description and its prompt, in the language of the chat.
      Every agent of every run reads the prompt, so sum up what the people asked for and what must always hold.
      Do not list the steps, and say nothing of the chat itself.
      Leave out what a proposal would do, unless it is accepted.
      Where there is a description or a prompt so far, keep its words wherever they are still true.
    input: [standing, message, outline]
    output: [description, prompt]
    next: describe
  describe:
    title: Describe
    action: draft.describe
    with: {description: "{{ description ?? '' }}", prompt: "{{ prompt ?? '' }}", basis: "{{ basis }}"}
    result: {state: "{{ result.state }}", standing: "{{ result.standing }}", outline: "{{ result.outline }}", basis: "{{ result.basis }}"}
    approval: false
    next: overtaken
  overtaken: # by an undo, a decision or an edit while the model wrote
    condition: state
    rules:
      - {is: changed, next: summarise}
    otherwise: close
    rounds: 5
    on_limit: close
  close:
    title: Close
    action: draft.close
    approval: false
