package mail

import (
	"bytes"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// microsoft stands for all the domains of Microsoft 365's servers, which may not name themselves
// in Authentication-Results.
const microsoft = "outlook.com"

// failsDMARC reports whether the receiving server says so in Authentication-Results (RFC 8601).
//
// Anyone can write that header, and servers disagree on where theirs goes: Microsoft 365 and
// Fastmail put it above the Received line with which they took the mail in, Gmail and OpenDMARC
// below. So one that stands below must name that server's domain. Some write one header for each
// check, so the first with a DMARC result counts.
func failsDMARC(raw []byte) bool {
	var receivers []string // the domains that handled the mail since it came in
	var server string      // the domain of the first header that is the receiver's
	hopsBelow := -1        // the Received lines since the one that took the mail in; -1 above it
	for _, field := range headerFields(raw) {
		name, text, _ := strings.Cut(field, ":")
		switch name = strings.TrimSpace(name); {
		case name == "received" && hopsBelow >= 0:
			hopsBelow++
		case name == "received":
			by, fromOutside := readHop(text)
			if receivers = append(receivers, by); fromOutside {
				hopsBelow = 0
			}
		case name == "authentication-results":
			author, results := readResults(text)
			unplaced := !strings.Contains(author, ".") && hopsBelow == 0 // an id such as "OpenDMARC"
			if server == "" && (hopsBelow < 0 || unplaced || slices.Contains(receivers, author)) {
				server = author
			}
			if author == server && len(results) > 0 {
				return slices.Contains(results, "fail")
			}
		}
	}
	return false
}

// headerFields returns a mail's headers in their order, unfolded and in lower case.
func headerFields(raw []byte) []string {
	var head strings.Builder
	for line := range bytes.Lines(raw) {
		if line = bytes.TrimRight(line, "\r\n"); len(line) == 0 {
			break
		}
		if line[0] != ' ' && line[0] != '\t' {
			head.WriteByte('\n')
		}
		head.Write(line)
	}
	return strings.Split(strings.ToLower(head.String()), "\n")
}

var (
	remark      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\((?:[^()\\]|\\.)*\)`) })
	dmarcResult = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|;)\s*dmarc\s*(?:/\s*\d+\s*)?=\s*(\w+)`) })
)

// withoutRemarks drops comments and quoted strings, which may repeat what the sender chose.
func withoutRemarks(text string) string {
	const deepest = 4 // comments nest, and each round takes the innermost
	for range deepest {
		text = remark().ReplaceAllString(text, " ")
	}
	return text
}

// readResults returns the domain that wrote an Authentication-Results header, and its DMARC results.
func readResults(text string) (author string, results []string) {
	text = withoutRemarks(text)
	id, _, _ := strings.Cut(text, ";")
	id, _, _ = strings.Cut(strings.TrimSpace(id), " ") // a version may follow
	id, _, _ = strings.Cut(id, "/")                    // or OpenDMARC's job id
	if id == "" || strings.Contains(id, "=") {
		id = microsoft
	}
	for _, match := range dmarcResult().FindAllStringSubmatch(text, -1) {
		results = append(results, match[1])
	}
	return organization(id), results
}

// readHop returns the domain that wrote a Received line, and whether it got the mail from another.
func readHop(text string) (by string, fromOutside bool) {
	words := strings.Fields(strings.ReplaceAll(withoutRemarks(text), ";", " "))
	after := func(keyword string) string {
		if i := slices.Index(words, keyword); i >= 0 && i+1 < len(words) {
			return words[i+1]
		}
		return ""
	}
	from, by := organization(after("from")), organization(after("by"))
	peer, _, _ := strings.Cut(strings.Join(strings.Fields(text), " "), " by ")
	return by, from != "" && from != by && !strings.Contains(after("with"), "lmtp") && !onOwnNetwork(peer)
}

// onOwnNetwork goes by a peer's last address, which is the one that the server saw.
func onOwnNetwork(peer string) bool {
	for _, word := range slices.Backward(strings.FieldsFunc(peer, func(r rune) bool { return strings.ContainsRune(" ()[]", r) })) {
		if ip, err := netip.ParseAddr(strings.TrimPrefix(word, "ipv6:")); err == nil {
			return ip.IsLoopback() || ip.IsPrivate()
		}
	}
	return false
}

// organization returns the registered domain of a host, or the name itself if it has none.
func organization(host string) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(strings.TrimSuffix(host, "."))
	switch {
	case err != nil:
		return host
	case slices.Contains([]string{"office365.com", "microsoft.com", "exchangelabs.com"}, domain):
		return microsoft
	}
	return domain
}
