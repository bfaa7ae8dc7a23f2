package chat

import "strings"

// PolicyRefusal is in the message of each failure whose request the provider forbids sending again.
const PolicyRefusal = "the provider's policy stopped the request"

// StoppedByPolicy reports whether a message is, or quotes, that of such a failure.
func StoppedByPolicy(message string) bool { return strings.Contains(message, PolicyRefusal) }
