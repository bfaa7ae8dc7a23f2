name: slack
title: Slack
description: Send and read messages, react, and share files, as a Slack app's bot.
category: Messages
docs: https://docs.slack.dev/reference/methods
url: https://slack.com/api
addresses:
  files: https://files.slack.com/files-pri
settings:
  token: {label: Bot token, secret: true, help: It starts with xoxb-.}
  app_token: {label: App-level token, secret: true, help: "With it, people can decide requests and chat in Slack. It starts with xapp-."}
  channel: {label: Only this channel, preset: true, help: "A channel's id or #name. If it is set, the tools can post nowhere else."}
sign_in:
  token:
    title: Bot token
    needs: [token]
    steps:
      - Open https://api.slack.com/apps, and create an app from scratch in your workspace.
      - >-
        Under OAuth & Permissions, add the bot scope chat:write. To read too, add channels:read, channels:history,
        groups:read and groups:history. The other tools need reactions:write, files:read, files:write, users:read and users:read.email.
      - Install the app to the workspace, and copy its Bot User OAuth Token.
      - In each channel that it is to use, type /invite and the app's name.
      - >-
        For buttons and chat, turn on Socket Mode and Interactivity, and make an app-level token with the scope connections:write.
        Subscribe to the bot events message.im, app_mention, message.channels and message.groups, and under App Home let people send messages.
    headers: {Authorization: "Bearer {{ settings.token }}"}

shared:
  - &json {Content-Type: application/json; charset=utf-8}
  - &channel
    type: string
    description: "A channel's id or link, a public channel's #name, or a user's id"
    choices: {tool: list_channels, items: "{{ result.channels }}", value: "{{ item.id }}", label: "#{{ item.name }}"}
  - &known_channel {<<: *channel, description: "A channel's id, link or #name"}
  - &ts {type: string, minLength: 1, description: "The message's ts, which is its id in the channel, or its link"}
  - &links {type: boolean, optional: true, description: Make web addresses in the text clickable}
  - &limit {type: integer, default: 50, minimum: 1, maximum: 1000, description: The most messages to return}
  - &find_channel {name: channel, tool: channel_id, with: {channel: "{{ args.channel }}"}}
  - &fits
    when: "{{ len(escape(args.text)) > 40000 }}" # Slack silently drops the rest
    refuse: "the text has {{ len(escape(args.text)) }} characters as Slack counts them, and Slack takes 40000: send it in parts"
  - &next_page {cursor: "{{ reply.body.response_metadata.next_cursor }}"}
  # Given only a start, Slack begins with the oldest messages.
  - &period {channel: "{{ channel }}", oldest: "{{ date(args.after).Unix() }}", latest: '{{ (now() + duration("1d")).Unix() }}'}
  - &message
    {channel: string, ts: string, time: string, user: string, bot: boolean, text: string, thread: string, replies: integer, reactions: [string],
     files: [{id: string, name: string, media_type: string, size: integer}]}
  - &user {id: string, name: string, real_name: string, email: string, time_zone: string, bot: boolean}

define:
  # Every mention and labelled link starts with <.
  escape(text): '{{ text | replace("&", "&amp;") | replace("<", "&lt;") | replace(">", "&gt;") }}'
  unescape(text): '{{ text | replace("&lt;", "<") | replace("&gt;", ">") | replace("&amp;", "&") }}'
  # Slack's own apps show no ids, but only offer to copy a link.
  channelOf(text): '{{ extract(text, `/(?:archives|client/\w+)/(\w+)`) ?? trim(text) }}'
  tsOf(text): '{{ replacePattern(trim(text), `^.*/p(\d+)(\d{6})\b.*`, "${1}.${2}") }}'
  threadOf(text): '{{ trim(text) == "" ? nil : extract(text, `[?&]thread_ts=([\d.]+)`) ?? tsOf(text) }}'
  fit(text): '{{ len(text) <= 3000 ? text : replacePattern(text[:2999], `&\w*$`, "") + "…" }}'
  message(m, channel):
    channel: "{{ channel }}"
    ts: "{{ m.ts }}"
    time: "{{ date(int(float(m.ts))) }}"
    user: "{{ m.user }}"
    bot: "{{ m.bot_id != nil }}"
    text: '{{ unescape(m.text ?? "") }}'
    thread: "{{ m.thread_ts }}"
    replies: "{{ m.reply_count }}"
    reactions: '{{ uniq(map(m.reactions, split(.name, "::")[0])) }}' # without skin tones
    files: "{{ map(m.files ?? [], attachment(#)) }}"
  attachment(f): {id: "{{ f.id }}", name: "{{ f.name }}", media_type: "{{ f.mimetype }}", size: "{{ f.size }}"}
  person(u):
    id: "{{ u.id }}"
    name: "{{ u.name }}"
    real_name: "{{ u.real_name ?? u.profile.real_name }}"
    email: "{{ u.profile.email }}"
    time_zone: "{{ u.tz }}"
    bot: "{{ u.is_bot ?? false }}"

# Most refusals come with 200. Any that is not listed may come from an outage, and Slack says of
# internal_error and fatal_error that part of the work may be done.
cause: "{{ reply.body.error }}"
refusals:
  - {as: key, when: '{{ reply.body.error in ["invalid_auth", "not_authed", "not_allowed_token_type"] }}'}
  - {as: expired, when: '{{ reply.body.error in ["token_expired", "token_revoked", "account_inactive"] }}'}
  - as: scope
    when: '{{ reply.body.error == "missing_scope" }}'
    say: 'give the app the scope {{ reply.body.needed ?? "chat:write" }}, and install it again'
  - {as: rate, when: '{{ reply.body.error in ["ratelimited", "rate_limited"] }}'}
  - {as: refused, when: '{{ reply.body.error in ["not_in_channel", "no_permission"] }}', say: invite the app to the channel}
  - {as: refused, when: '{{ reply.body.error in ["channel_not_found", "team_not_found"] }}', say: "invite the app, and give the channel's id"}
  - {as: refused, when: '{{ reply.body.error == "messages_tab_disabled" }}', say: "turn on the app's messages tab"}
  - as: refused
    when: '{{ reply.body.error in ["cant_update_message", "cant_delete_message"] }}'
    say: a bot can change only its own messages
  - as: refused
    when: >-
      {{ reply.body.error startsWith "restricted_action" or reply.body.error in [
        "message_limit_exceeded", "request_timeout", "is_archived", "cannot_reply_to_message", "no_text", "msg_too_long",
        "msg_blocks_too_long", "invalid_arguments", "invalid_blocks", "invalid_blocks_format", "access_denied", "accesslimited",
        "app_access_restricted", "ekm_access_denied", "enterprise_is_restricted", "team_access_not_granted",
        "two_factor_setup_required", "org_login_required", "team_added_to_org", "deprecated_endpoint", "method_deprecated",
        "slack_connect_file_link_sharing_blocked", "message_not_found", "thread_not_found", "edit_window_closed", "bad_timestamp",
        "invalid_name", "too_many_emoji", "too_many_reactions", "not_reactable", "thread_locked", "users_not_found", "user_not_found",
        "user_not_visible", "file_not_found", "file_deleted", "file_uploads_disabled", "file_upload_size_restricted",
        "file_type_not_allowed", "storage_limit_reached", "invalid_channel", "posting_to_channel_denied", "invalid_cursor",
        "invalid_ts_latest", "invalid_ts_oldest"] }}
  - {as: unknown, when: "{{ reply.status < 300 and reply.body?.ok != true }}"}

test:
  steps:
    - {post: /auth.test, headers: *json, json: {}}
  result: "signed in to {{ reply.body.team }} as {{ reply.body.user }}"

tools:
  send:
    description: Posts a message to Slack. It is shown as plain text, without formatting, and mentions nobody.
    effect: write
    parameters:
      channel: *channel
      text: {type: string, minLength: 1}
      thread: {type: string, optional: true, description: "To answer in a thread, the ts of its first message"}
      links: *links
    steps:
      - *fits
      - post: /chat.postMessage
        headers: *json
        json:
          channel: "{{ channelOf(args.channel) }}"
          text: "{{ escape(args.text) }}"
          thread_ts: "{{ threadOf(args.thread) }}"
          parse: '{{ args?.links == true ? nil : "none" }}'
          mrkdwn: false
          unfurl_links: false # a preview would fetch the address
          unfurl_media: false
    result: {channel: "{{ reply.body.channel }}", ts: "{{ reply.body.ts }}"}
    returns: {channel: string, ts: string}

  update_message:
    description: Replaces the text of a message that this bot has sent. It mentions nobody.
    effect: repeatable
    parameters:
      channel: *known_channel
      ts: *ts
      text: {type: string, minLength: 1, maxLength: 4000}
    steps:
      - *find_channel
      - post: /chat.update
        headers: *json
        json: {channel: "{{ channel }}", ts: "{{ tsOf(args.ts) }}", text: "{{ escape(args.text) }}", parse: none}
    result: {channel: "{{ reply.body.channel }}", ts: "{{ reply.body.ts }}"}
    returns: {channel: string, ts: string}

  delete_message:
    description: Deletes a message that this bot has sent. If there is no such message, deleted is false.
    effect: repeatable
    parameters: {channel: *known_channel, ts: *ts}
    steps:
      - *find_channel
      - post: /chat.delete
        headers: *json
        json: {channel: "{{ channel }}", ts: "{{ tsOf(args.ts) }}"}
        refusals: [{as: accepted, when: '{{ reply.body.error == "message_not_found" }}'}]
    result: {deleted: "{{ reply.body.ok }}"}
    returns: {deleted: boolean}

  add_reaction:
    description: Adds an emoji reaction to a message.
    effect: repeatable
    parameters:
      channel: *known_channel
      ts: *ts
      emoji: {type: string, minLength: 1, description: "Its name, such as white_check_mark"}
    steps:
      - *find_channel
      - post: /reactions.add
        headers: *json
        json: {channel: "{{ channel }}", timestamp: "{{ tsOf(args.ts) }}", name: '{{ trim(trim(args.emoji), ":") }}'}
        refusals: [{as: accepted, when: '{{ reply.body.error == "already_reacted" }}'}]
    result: {channel: "{{ channel }}", ts: "{{ tsOf(args.ts) }}"}
    returns: {channel: string, ts: string}

  read_messages:
    description: Reads a channel's latest messages, newest first, without the replies in their threads.
    effect: read
    parameters:
      channel: *known_channel
      after: {type: string, optional: true, description: "Only messages after this date or time"}
      limit: *limit
    steps:
      - *find_channel
      - get: /conversations.history
        query: {<<: *period, limit: "{{ min(args.limit, 200) }}"}
        pages: {items: "{{ reply.body.messages }}", query: *next_page, limit: "{{ args.limit }}"}
    result: {messages: "{{ map(reply.items, message(#, channel)) }}", more: "{{ reply.more }}"}
    returns: {messages: [*message], more: boolean}

  read_thread:
    description: Reads a thread, from its first message on.
    effect: read
    parameters:
      channel: *known_channel
      thread: {type: string, minLength: 1, description: "The ts of the thread's first message"}
      limit: {<<: *limit, default: 200}
    steps:
      - *find_channel
      - get: /conversations.replies
        query: {channel: "{{ channel }}", ts: "{{ threadOf(args.thread) }}", limit: "{{ min(args.limit, 200) }}"}
        pages: # each page starts with the first message again
          items: "{{ filter(reply.body.messages, page == 1 or .ts != (.thread_ts ?? '')) }}"
          query: *next_page
          limit: "{{ args.limit }}"
    result: {messages: "{{ map(reply.items, message(#, channel)) }}", more: "{{ reply.more }}"}
    returns: {messages: [*message], more: boolean}

  list_channels:
    description: Lists the public channels that are not archived, or the private ones that the bot is in.
    effect: read
    parameters:
      private: {type: boolean, default: false}
    steps:
      - get: /conversations.list
        query: {types: '{{ args.private ? "private_channel" : "public_channel" }}', exclude_archived: true, limit: 999}
        pages: {items: "{{ reply.body.channels }}", query: *next_page}
    result:
      channels: '{{ map(reply.items, ({id: .id, name: .name, topic: .topic.value ?? "", member: .is_member ?? false, created: date(.created)})) }}'
    returns:
      channels: [&a_channel {id: string, name: string, topic: string, member: boolean, created: string}]

  find_user:
    description: Finds a person by their mail address or id. To write to them, send to that id.
    effect: read
    parameters:
      user: {type: string, minLength: 1, description: "A mail address, or a user's id"}
    steps:
      - {when: '{{ args.user contains "@" }}', get: /users.lookupByEmail, query: {email: "{{ trim(args.user) }}"}}
      - {when: '{{ not (args.user contains "@") }}', get: /users.info, query: {user: "{{ trim(args.user) }}"}}
    result: "{{ person(reply.body.user) }}"
    returns: *user

  upload_file:
    description: Shares a file in a channel.
    effect: write
    parameters:
      channel: *known_channel
      file: {type: file}
      comment: {type: string, optional: true, description: "A message to go with it. It mentions nobody"}
      thread: {type: string, optional: true, description: "To share it in a thread, the ts of its first message"}
    steps:
      - {when: "{{ args.file.size == 0 }}", refuse: "{{ args.file.name }} is empty, and Slack takes no empty file"}
      - *find_channel
      # Slack discards an upload that is never completed.
      - name: slot
        post: /files.getUploadURLExternal
        harmless: true
        form: {filename: "{{ args.file.name }}", length: "{{ args.file.size }}"}
      - post: "{{ slot.body.upload_url }}"
        at: link
        harmless: true
        text: true
        headers: {Content-Type: application/octet-stream}
        body: "{{ args.file }}"
      - post: /files.completeUploadExternal
        form:
          files: "{{ toJSON([{id: slot.body.file_id, title: args.file.name}]) }}"
          channel_id: "{{ channel }}"
          initial_comment: "{{ escape(args.comment) }}"
          thread_ts: "{{ threadOf(args.thread) }}"
    result: {id: "{{ slot.body.file_id }}", channel: "{{ channel }}"}
    returns: {id: string, channel: string}

  download_file:
    description: Fetches a file of a message, as a file of this run.
    effect: read
    parameters:
      id: {type: string, minLength: 1, description: "The file's id"}
    steps:
      - {name: file, get: /files.info, query: {file: "{{ args.id }}"}, value: "{{ reply.body.file }}"}
      - when: "{{ file?.is_external == true or file.url_private_download == nil }}"
        refuse: Slack does not hold this file, but only links to it
      - get: "{{ file.url_private_download }}"
        at: link
        download: {name: "{{ file.name }}", media_type: "{{ file.mimetype }}"}
        refusals: # without the right, Slack sends its sign-in page
          - as: scope
            when: '{{ reply.headers["content-type"] startsWith "text/html" and reply.headers["content-disposition"] == nil }}'
            say: give the app the scope files:read, and install it again
    result: {file: "{{ reply.file }}"}
    returns: {file: file}

  channel_id:
    description: Gives a channel's id. Only chat.postMessage takes a name.
    effect: read
    hidden: true
    parameters: {channel: {type: string}}
    steps:
      - {name: wanted, value: '{{ let text = channelOf(args.channel); text matches `^[A-Z][A-Z0-9]+$` ? nil : lower(trimPrefix(text, "#")) }}'}
      - {name: found, when: "{{ wanted != nil }}", tool: list_channels, value: "{{ find(result.channels, .name == wanted).id }}"}
      - when: "{{ wanted != nil and found == nil }}"
        refuse: "there is no public channel #{{ wanted }}: give a private channel by its id"
    result: "{{ found ?? channelOf(args.channel) }}"
    returns: string

  history:
    description: Reads a page of a channel's messages.
    effect: read
    hidden: true
    parameters:
      channel: {type: string}
      after: {type: string}
      cursor: {type: string, optional: true}
    steps:
      - *find_channel
      - {name: found, get: /conversations.history, query: {<<: *period, cursor: "{{ args.cursor }}", limit: 200}, value: "{{ reply.body }}"}
      # A file that the bot has shared may have no bot_id, and would pass for a person's.
      - {name: own, when: '{{ any(found.messages, "files" in #) }}', post: /auth.test, headers: *json, json: {}, value: "{{ reply.body.user_id }}"}
    result:
      # The other subtypes tell of joins, topics and the like.
      messages: >-
        {{ found.messages
           | filter((.subtype ?? "") in ["", "bot_message", "file_share", "thread_broadcast", "me_message"])
           | map(merge(message(#, channel), own != nil and #?.user == own ? {bot: true} : {})) }}
      next: "{{ found.response_metadata.next_cursor }}"
    returns: {messages: [*message], next: string}

  message_link:
    description: Gives the address of a message.
    effect: read
    parameters: {channel: *known_channel, ts: *ts}
    steps:
      - *find_channel
      - {get: /chat.getPermalink, query: {channel: "{{ channel }}", message_ts: "{{ tsOf(args.ts) }}"}}
    result: {link: "{{ reply.body.permalink }}"}
    returns: {link: string}

  notice:
    description: Posts a title, a text that is cut to fit, buttons and a link, or replaces such a message. Nothing in the text can be clicked.
    effect: write
    hidden: true
    parameters:
      channel: {type: string}
      title: {type: string}
      text: {type: string}
      link: {type: string, optional: true}
      thread: {type: string, optional: true}
      buttons: {type: array, optional: true, items: {type: object}}
      replaces: {type: string, optional: true}
    steps:
      - {name: text, value: '{{ fit(escape(args.title + "\n\n" + args.text)) }}'}
      - name: blocks
        value:
          - {type: section, text: {type: plain_text, text: "{{ text }}", emoji: false}, expand: true}
          - '{{ {type: "section", text: {type: "mrkdwn", text: "<" + escape(args.link) + "|Open in Pawl>"}} }}'
          - >-
            {{ {type: "actions", elements: map(args.buttons, ({type: "button", action_id: .value, value: .value, text: {type: "plain_text", text: .label}}))} }}
      - when: "{{ args?.replaces == nil }}"
        post: /chat.postMessage
        headers: *json
        json:
          channel: "{{ channelOf(args.channel) }}"
          thread_ts: "{{ args.thread }}"
          text: "{{ text }}" # a screen reader reads this, and not the blocks
          blocks: "{{ blocks }}"
          parse: none
          mrkdwn: false
          unfurl_links: false
          unfurl_media: false
      - when: "{{ args?.replaces != nil }}"
        post: /chat.update
        headers: *json
        json: {channel: "{{ args.channel }}", ts: "{{ args.replaces }}", text: "{{ text }}", blocks: "{{ blocks }}", parse: none}
    result: {chat: '{{ reply.body.channel ?? "" }}', message: "{{ reply.body.ts }}"}
    returns: {chat: string, message: string}

  say:
    description: Answers in a conversation.
    effect: write
    hidden: true
    parameters: {to: {type: string}, thread: {type: string, optional: true}, text: {type: string}}
    steps:
      - {tool: send, with: {channel: "{{ args.to }}", thread: "{{ args.thread }}", text: "{{ args.text }}", links: true}}
    result: true
    returns: boolean

  whisper:
    description: Shows a text to one person in a channel.
    effect: write
    hidden: true
    parameters: {to: {type: string}, thread: {type: string, optional: true}, user: {type: string}, text: {type: string}}
    steps:
      - post: /chat.postEphemeral
        headers: *json
        json: {channel: "{{ args.to }}", thread_ts: "{{ args.thread }}", user: "{{ args.user }}", text: "{{ escape(args.text) }}"}
    result: true
    returns: boolean

triggers:
  new_message:
    description: Someone posts in a channel that the bot is in. Replies in threads do not count.
    parameters:
      channel: *known_channel
      bots: {type: boolean, default: false, description: "Count the messages of bots too, this one's among them"}
    every: 1m
    tool: history
    with: {channel: "{{ params.channel }}", after: "{{ since }}"}
    items: "{{ result.messages }}"
    next: {cursor: "{{ result.next }}"}
    order: newest_first
    key: "{{ item.ts }}"
    when: "{{ params.bots or not item.bot }}"
    returns: *message

  new_reaction:
    description: A message of the last days gets an emoji reaction for the first time. Replies in threads do not count.
    parameters:
      channel: *known_channel
      emoji: {type: string, minLength: 1, description: "Its name, such as ticket"}
      days: {type: integer, default: 7, minimum: 1, maximum: 90, description: How old a message may be}
    every: 1m
    tool: history
    with: {channel: "{{ params.channel }}", after: '{{ date(since) - duration(string(params.days) + "d") }}'}
    items: '{{ filter(result.messages, trim(trim(params.emoji), ":") in (.reactions ?? [])) }}'
    next: {cursor: "{{ result.next }}"}
    key: "{{ item.ts }}"
    returns: *message

  new_channel:
    description: A public channel is created.
    every: 15m
    tool: list_channels
    items: "{{ result.channels }}"
    key: "{{ item.id }}"
    at: "{{ item.created }}"
    returns: *a_channel
