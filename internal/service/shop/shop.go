// Package shop is the demo shop: an MCP server with a few orders, whose refunds move no money.
package shop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/shopspring/decimal"

	"pawl/internal/service/mcp"
	"pawl/internal/tool"
	"pawl/internal/value"
)

type order struct {
	ID       string      `json:"id"`
	Email    string      `json:"email"`
	Item     string      `json:"item"`
	Status   string      `json:"status"`
	Total    json.Number `json:"total"`
	Refunded json.Number `json:"refunded"`
	Currency string      `json:"currency"`
}

const (
	currency    = "EUR"
	refundShape = `{"id":"string","order":"string","amount":"number","currency":"string"}`
)

var orders = []order{
	{ID: "A-1001", Email: "customer1@example.com", Item: "Ceramic mug", Status: "delivered", Total: "19.99"},
	{ID: "A-1002", Email: "customer2@example.com", Item: "Desk lamp", Status: "delivered", Total: "64.50"},
	{ID: "A-1003", Email: "customer3@example.com", Item: "Wool blanket", Status: "shipped", Total: "89.00"},
	{ID: "A-1004", Email: "customer4@example.com", Item: "Espresso machine", Status: "delivered", Total: "549.00"},
	{ID: "A-1005", Email: "customer5@example.com", Item: "Notebooks, pack of three", Status: "processing", Total: "12.30"},
}

// A request holds the arguments of any of the tools.
type request struct {
	ID     string      `json:"id"`
	Order  string      `json:"order"`
	Amount json.Number `json:"amount"`
	key    string
}

// Serve serves the shop on standard input and output until the input ends. Refunds are kept in dir.
func Serve(ctx context.Context, dir string) error {
	return NewServer(dir).Run(ctx, &sdk.StdioTransport{})
}

// NewServer returns the shop, for any transport.
func NewServer(dir string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "pawl-demo-shop", Version: "1"}, nil)
	add := func(name, description, schema, returns string, readOnly bool, handle func(*ledger, request) (any, error)) {
		server.AddTool(&sdk.Tool{
			Name:         name,
			Description:  description,
			InputSchema:  json.RawMessage(schema),
			OutputSchema: tool.Returns(returns),
			Annotations:  &sdk.ToolAnnotations{ReadOnlyHint: readOnly},
		}, handler(dir, handle))
	}
	add("get_order", "Looks up an order: its customer, item, status and total, and how much of that is refunded.",
		`{"type":"object","properties":{"id":{"type":"string","description":"The order's number, such as A-1001"}},"required":["id"]}`,
		`{"id":"string","email":"string","item":"string","status":"string","total":"number","refunded":"number","currency":"string"}`,
		true, getOrder)
	add("refund", "Pays money back to the customer of an order, at most what is left of its total.",
		`{"type":"object","properties":{"order":{"type":"string","description":"The order's number"},"amount":{"type":"number","description":"In euros"}},"required":["order","amount"]}`,
		refundShape, false, payRefund)
	add("list_refunds", "Lists the refunds that have been paid, oldest first.",
		`{"type":"object","properties":{}}`,
		`{"refunds":[`+refundShape+`]}`, true, listRefunds)
	return server
}

func handler(dir string, handle func(*ledger, request) (any, error)) sdk.ToolHandler {
	return func(_ context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var r request
		var answer any
		var err error
		r.key, _ = call.Params.Meta[mcp.KeyMeta].(string)
		if len(call.Params.Arguments) > 0 {
			err = value.Unmarshal(call.Params.Arguments, &r)
		}
		if err == nil {
			err = withLedger(dir, func(l *ledger) (err error) {
				answer, err = handle(l, r)
				return err
			})
		}
		result := &sdk.CallToolResult{}
		if errors.Is(err, errMaybePaid) {
			return nil, err // an error result would say that nothing was paid
		} else if err != nil {
			result.SetError(err)
			return result, nil
		}
		text, err := json.Marshal(answer)
		result.Content, result.StructuredContent = []sdk.Content{&sdk.TextContent{Text: string(text)}}, json.RawMessage(text)
		return result, err
	}
}

func find(l *ledger, id string) (order, error) {
	i := slices.IndexFunc(orders, func(o order) bool { return strings.EqualFold(o.ID, strings.Trim(id, " #")) })
	if i < 0 {
		return order{}, fmt.Errorf("there is no order %s", value.Brief(id))
	}
	o, refunded := orders[i], decimal.Zero
	for _, r := range l.refunds {
		if r.Order == o.ID {
			refunded = refunded.Add(money(r.Amount))
		}
	}
	o.Refunded, o.Currency = json.Number(refunded.StringFixed(2)), currency
	return o, nil
}

func money(n json.Number) decimal.Decimal {
	d, _ := decimal.NewFromString(string(n)) // what is no number is no money
	return d
}

func getOrder(l *ledger, r request) (any, error) { return find(l, r.ID) }

func listRefunds(l *ledger, _ request) (any, error) {
	return map[string]any{"refunds": l.paid()}, nil
}

func payRefund(l *ledger, r request) (any, error) {
	o, err := find(l, r.Order)
	if err != nil {
		return nil, err
	}
	if err := value.CheckNumber(r.Amount); err != nil {
		return nil, fmt.Errorf("amount: %w", err)
	}
	amount := money(r.Amount)
	if i := slices.IndexFunc(l.refunds, func(e entry) bool { return e.Key != "" && e.Key == r.key }); i >= 0 {
		paid := l.refunds[i].Refund
		if paid.Order != o.ID || !money(paid.Amount).Equal(amount) {
			return nil, fmt.Errorf("this idempotency key belongs to another refund, %s", paid.ID)
		}
		return paid, nil
	}
	switch left := money(o.Total).Sub(money(o.Refunded)); {
	case !amount.IsPositive() || !amount.Shift(2).IsInteger():
		return nil, fmt.Errorf("%s cannot be refunded: an amount is above zero and in whole cents", r.Amount)
	case amount.GreaterThan(left):
		return nil, fmt.Errorf("%s cannot be refunded: %s %s is left of order %s", r.Amount, left.StringFixed(2), currency, o.ID)
	}
	paid := Refund{ID: fmt.Sprintf("R-%d", len(l.refunds)+1), Order: o.ID, Amount: r.Amount, Currency: currency}
	return paid, l.add(entry{paid, r.key})
}
