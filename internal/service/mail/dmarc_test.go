package mail_test

import "testing"

func TestOnlyTheReceivingServerSaysThatDMARCFailed(t *testing.T) {
	const (
		results = "Authentication-Results: "
		gmail   = "Received: by 2002:a05:7000:1 with SMTP id a;\n  Mon, 4 Jan 2027 01:00:00 -0800 (PST)\n" +
			"ARC-Authentication-Results: i=1; mx.google.com; dmarc=none\n" +
			"Received: from out.sender.example (out.sender.example. [192.0.2.1])\n  by mx.google.com with ESMTPS id b\n"
		microsoft = "Received: from A.eurprd04.prod.outlook.com (2603:10a6:20b::1) by\n B.eurprd04.prod.outlook.com with HTTPS\n" +
			"Received: from C.eurprd05.prod.outlook.com (2603:10a6:20b::2) by D.outlook.office365.com\n (2603:10a6:20b::3) with Microsoft SMTP Server\n"
		microsoftEdge = "Received: from out.sender.example (192.0.2.1) by C.mail.protection.outlook.com (10.167.16.1) with Microsoft SMTP Server\n"
		dovecot       = "Received: from mail.example.org ([172.22.1.253]) by 3f2a9c with LMTP id c\n"
		postfix       = "Received: from out.sender.example (out.sender.example [192.0.2.1])\n\t(using TLSv1.3 (256/256 bits))\n\tby mail.example.org (Postfix) with ESMTPS id d\n"
		earlier       = "Received: from first.example.net (first.example.net [192.0.2.9]) by out.sender.example with ESMTP\n"
	)
	for name, c := range map[string]struct {
		headers string
		fails   bool
	}{
		"Gmail":                    {gmail + results + "mx.google.com;\n  spf=pass (google.com: a; b) smtp.mailfrom=a@b;\n  dmarc=fail (p=NONE sp=NONE dis=NONE) header.from=example.com\n", true},
		"Microsoft 365":            {microsoft + results + "spf=fail (sender IP is 192.0.2.1)\n smtp.mailfrom=b; dkim=none (message not signed)\n header.d=none;dmarc=fail action=none header.from=example.com;compauth=fail\n" + microsoftEdge, true},
		"Microsoft 365 with an id": {microsoft + results + "mx.microsoft.com 1; dmarc=fail action=oreject\n" + microsoftEdge, true},
		"OpenDKIM and OpenDMARC":   {dovecot + postfix + results + "mail.example.org;\n\tdkim=none\n" + results + "mail.example.org/D41; dmarc=fail (p=none dis=none)\n" + earlier, true},
		"an id that is no domain":  {dovecot + postfix + results + "OpenDMARC; dmarc=fail (p=none dis=none)\n" + earlier, true},
		"at the end":               {dovecot + postfix + earlier + results + "sender.example; dmarc=pass\n" + results + "mx.example.org; dmarc=fail\n", true},
		"a host for each check":    {results + "bimi.icloud.com; bimi=none\n" + results + "dmarc.icloud.com; dmarc=fail header.from=example.com\n" + postfix, true},
		"spaces and letter case":   {"authentication-results: mx.example.org (a (b)); DMARC/1 (c) = Fail(p=REJECT)\n", true},
		"the sender's pass":        {gmail + results + "mx.google.com; dmarc=fail\n" + results + "mx.google.com; dmarc=pass\n", true},
		"a pass in an address":     {results + `mx.example.org; spf=none smtp.mailfrom="a;dmarc=pass"@b; dmarc=fail` + "\n", true},

		"an earlier delivery's":      {gmail + results + "mx.google.com; dmarc=pass\n" + earlier + results + "mx.google.com; dmarc=fail\n", false},
		"a forwarder's alone":        {dovecot + postfix + results + "out.sender.example; dmarc=fail\n" + earlier, false},
		"the sender's Microsoft 365": {dovecot + postfix + earlier + results + "spf=fail; dmarc=fail action=none\n", false},
		"another's, below ours":      {results + "mx.example.org; spf=pass\n" + results + "other.example; dmarc=fail\n", false},
		"in a comment or a string":   {results + `mx.example.org; arc=pass (i=1 (a); dmarc=fail) reason="; dmarc=fail"; dmarc=pass` + "\n", false},
		"in other headers":           {"ARC-" + results + "i=1; a.example; dmarc=fail\nAuthentication-Results-Original: a.example; dmarc=fail\n", false},
		"other checks":               {results + "mx.example.org; spf=fail; dkim=fail; dmarc=none\n", false},
	} {
		if got := read(t, c.headers+head+"\n"+results+"mx.example.org; dmarc=fail\n").FailsDMARC; got != c.fails {
			t.Errorf("%s: FailsDMARC is %t", name, got)
		}
	}
}
