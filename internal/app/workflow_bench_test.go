package app_test

import (
	"fmt"
	"testing"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/auth"
)

// BenchmarkManyWorkflows has 1,000 published workflows that each call one.
func BenchmarkManyWorkflows(b *testing.B) {
	const payer = `
description: Pays back an order.
steps:
  pay: {action: shop.refund, with: {order: A-1001, amount: 5}, approval: {allowances: true}%s}
`
	caller := fmt.Sprintf(payer, ", next: call") + "  call: {action: workflow.w}\n"
	r, admin := newRig(b, fmt.Sprintf(payer, ""), nil), apptest.As(b, "admin", auth.Admin)
	for i := range 1000 {
		r.Install(fmt.Sprint("w", i), caller)
	}
	for name, call := range map[string]func() (any, error){
		"callers":     func() (any, error) { return r.Workflows.Callers(admin, app.Named{Name: "w"}) },
		"outdated":    func() (any, error) { return r.Workflows.Outdated(admin, app.OutdatedInput{}) },
		"review":      func() (any, error) { return r.Workflows.Review(admin, app.Named{Name: "w1"}) },
		"suggestions": func() (any, error) { return r.Allowances.Suggest(admin, app.PermitsInput{}) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := call(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
