# pawl knowledge add papers
# Connect a Telegram bot with `listen: true`, publish this, and write to the bot from a linked account.
# Without `via`, it is a chat in the web app.
name: papers
description: Keeps the PDFs that you send to a Telegram bot, and answers questions from them.

trigger: {type: chat, via: telegram}

steps:
  sort:
    condition: "{{ len(files ?? []) }}"
    rules:
      - {above: 0, next: keep}
    otherwise: answer
  keep:
    for_each: "{{ files }}"
    steps:
      add:
        action: knowledge.add
        approval: false              # only your own users can write to this chat
        with: {collection: papers, name: "{{ item.name }}", content: "{{ item }}"}
    next: kept
  kept:
    respond: {body: "You can now ask about {{ join(map(files, .name), ', ') }}."}
  answer:
    agent: Answer the {{ message }} from the papers, and name the one that you used. Say so if they have no answer.
    knowledge: [papers]
