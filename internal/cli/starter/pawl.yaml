# The operator's file: models, services and limits. Everything in it is optional.

# With OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY set, or PAWL_MODEL=ollama/granite3.3:2b, there is
# a default model already. To name one here instead:
#
# models:
#   default:
#     api: openai-chat                # or openai-responses, anthropic, gemini, ollama
#     url: http://127.0.0.1:8080/v1
#     name: qwen3
#     key: ${MODEL_KEY}               # from the environment

# Tools come from services: MCP servers, OpenAPI documents, mail and more. Until one is named shop or
# mail, those are a demo shop and a mailbox that sends nothing.
#
# services:
#   shop:
#     mcp:
#       command: [python3, shop.py]
#       env: {SHOP_TOKEN: "${secret:shop}"}   # stored with: pawl secret add shop
#   crm:
#     mcp: {url: "https://crm.example/mcp"}
#   billing: {openapi: billing.yaml, url: "https://billing.example"}
#   mail:
#     address: help@example.com
#     imap: imaps://mail.example.com
#     smtp: smtps://mail.example.com
#     password: ${secret:mail}
