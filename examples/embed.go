// Package examples holds the example workflows, so that the binary can carry them.
package examples

import "embed"

// Files holds the workflows, the plan, the sample mails and the handbook.
//
//go:embed *.yaml *.json *.eml *.md ledger/ledger.yaml news/news.yaml sales/sales.yaml
//go:embed labels/labels.yaml papers/papers.yaml reminders/reminders.yaml statements/statements.yaml
var Files embed.FS
