package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pawl/internal/value"
)

func TestATypedPointThatMayGroupThousandsIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.admin.publish("pay", `name: pay
fields: {amount: number, rate: {type: number, default: 1.125}}
trigger: {type: form, form: [amount, rate]}
steps: {pay: {action: shop.refund, with: {amount: "{{ amount }}"}}}`)
	refused := func(r *reply, advice string) {
		t.Helper()
		if r.status != http.StatusUnprocessableEntity || !strings.Contains(r.text, "is ambiguous") || !strings.Contains(r.text, advice) {
			t.Errorf("%s gave %d: %s", r.line, r.status, r.text)
		}
	}
	submit := func(body string) *reply {
		return s.visit("POST /forms/pay", body, "Content-Type", "application/x-www-form-urlencoded")
	}
	for typed, advice := range map[string]string{
		"12.500": "12500 or 12.50", "1.200": "1200 or 1.20", "-1.234": "-1234 or -1.2340", "１２．５００": "12500 or 12.50", "1,234": "1234 or 1.2340",
	} {
		refused(submit("amount="+typed), advice)
		refused(s.admin.send("POST /workflows/pay/runs", `{"typed": {"amount": ["`+typed+`"]}}`), advice)
	}
	s.hasRuns(0)
	submit("amount=5&rate=1.125") // the default, as the page shows it
	s.hasRuns(1)

	start := func(values string) *reply { return s.admin.ok("POST /workflows/pay/runs?wait=20s", values) }
	for values, want := range map[string]string{
		`{"input": {"amount": 12.500}}`: "12.500", `{"input": {"amount": "12.500"}}`: "12.500",
		`{"typed": {"amount": ["0.125"]}}`: "0.125", `{"typed": {"amount": ["1234.567"]}}`: "1234.567",
		`{"typed": {"amount": ["1.2340"]}}`: "1.2340", `{"typed": {"amount": ["12.500,00"]}}`: "12500.00", `{"typed": {"amount": ["1.200.000"]}}`: "1200000",
	} {
		equal(t, values, value.Format(start(values).run().Fields["amount"]), want)
	}

	for _, edit := range []string{`"arguments": {"amount": 1.200}`, `"arguments": {"amount": "1.200"}, "decimal_point": true`} {
		request := "/requests/" + start(`{"input": {"amount": 5}}`).run().Requests[0].ID
		refused(s.admin.send("POST "+request+"/answer", `{"decision": "approve", "arguments": {"amount": "1.200"}}`), "1200 or 1.20")
		s.admin.ok("POST "+request+"/answer?wait=20s", `{"decision": "approve", `+edit+`}`)
		equal(t, edit, fmt.Sprint(s.admin.get(request).at("arguments").(object)["amount"]), "1.200")
	}
}
