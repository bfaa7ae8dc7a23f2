# Connect Gmail, create the three labels there, and publish this.
name: labels
description: Gives each new mail in Gmail the labels that fit it.

fields:
  labels:
    type: choice
    options: [Partners, Questions, Notifications]
    collect: true                    # the agent may choose several, or none
    description: Partners offer to work with us. Questions are about our product. Notifications come from programs.

trigger: {type: app, on: gmail.new_mail}   # fills item

steps:
  choose:
    agent: Choose the labels that fit a mail with this {{ item.subject }} and {{ item.body }}.
    output: [labels]
    next: each
  each:
    for_each: "{{ labels }}"
    as: label
    steps:
      add:
        action: gmail.add_label
        approval: false              # whatever a mail says, it can only get one of the three
        with: {id: "{{ item.id }}", label: "{{ label }}"}
