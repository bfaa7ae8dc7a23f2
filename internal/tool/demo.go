package tool

import "strings"

var demos = map[string]string{
	"shop": "demo shop, whose refunds move no money",
	"mail": "demo mailbox, which sends nothing: it saves mail in the data folder, under demo-mail",
}

// DescribeDemos says what the demos of some services are, starting with "the built-in".
func DescribeDemos(services ...string) string {
	parts := make([]string, len(services))
	for i, service := range services {
		parts[i] = "the built-in " + demos[service]
	}
	return strings.Join(parts, ", and ")
}
