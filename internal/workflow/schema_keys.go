package workflow

import "slices"

// meaningOf returns the shape of a key's value, with what an editor says of it.
func meaningOf(key string) shape {
	if slices.Contains(comparisonKeys(), key) {
		return about("A comparison. All that stand together must hold.", shape{})
	}
	description, known := descriptions[key]
	if !known {
		return nil
	}
	return about(description, shapeOf(key))
}

func shapeOf(key string) shape {
	switch key {
	case "fields", "params":
		return mapOf(defined("field"))
	case "steps":
		return mapOf(defined("step"))
	case "tasks":
		return mapOf(defined("task"))
	case "flows":
		return mapOf(defined("flow"))
	case "trigger", "approval":
		return defined(key)
	case "tools":
		return listOf(defined("binding"))
	case "toolsets":
		return mapOf(listOf(defined("binding")))
	case "rules":
		return listOf(defined("rule"))
	case "limits", "unless":
		return defined("tests")
	case "budget":
		return object(budgetKeys, nil)
	case "buckets":
		return mapOf(object([]string{"read", "write"}, nil))
	case "retry":
		return or(scalar, object([]string{"attempts", "backoff"}, nil))
	case "escalate":
		return or(listOf(scalar), object([]string{"to"}, shape{"after": about("How long the request waits first.", scalar)}))
	case "ask":
		return or(flag, object([]string{"to"}, nil))
	case "set", "with", "result", "fixed", "accounts", "schema":
		return mapOf(shape{})
	case "input", "output", "knowledge", "skills", "deps", "form", "by", "to", "show", "options":
		return listOf(scalar)
	case "collect", "optional", "external", "strict", "read", "write":
		return flag
	case "on_timeout", "skip":
		return oneWordOf("confirm", "deny")
	case "on_item_error":
		return oneWordOf("fail", "skip")
	case "missed":
		return oneWordOf("once", "skip")
	case "overlap":
		return oneWordOf("skip", "allow")
	case "layout", "default", "for_each":
		return shape{}
	}
	return scalar
}

var descriptions = map[string]string{
	"name":        "The workflow's name. The file's by default.",
	"description": "What it is for. People and models read this.",
	"prompt":      "Text that every agent gets before its own instruction.",
	"skill":       "The skill that the workflow follows.",
	"fields":      "The typed values that steps share, by name.",
	"trigger":     "What starts a run. A person, by default.",
	"steps":       "The steps, by id. The first one starts.",
	"flows":       "Chains of steps that agents and actions call as tools.",
	"toolsets":    "Named lists of tools.",
	"accounts":    "The account to use for each service.",
	"budget":      "The most that one run may use.",
	"layout":      "Where the builder draws the steps.",
	"tokens":      "Model tokens, in and out.",
	"cost":        "Dollars.",
	"time":        "A length of time, such as 1h.",

	"options":  "The values of a choice.",
	"schema":   "A JSON Schema.",
	"collect":  "Each write adds an entry, in place of replacing the value.",
	"default":  "The value before any step fills it.",
	"optional": "It may be read while it has no value.",
	"external": "Its value counts as content from outside.",
	"params":   "The flow's parameters, written as fields are.",
	"strict":   "Every parameter is required. True by default.",

	"form":           "The fields that whoever starts a run fills in.",
	"responsibility": "Which events are this workflow's. A model judges each.",
	"secret":         "The stored secret with which senders sign.",
	"key":            "What identifies an event, so that a repeat starts no second run.",
	"reset":          "An expression. An event for which it is true frees its key for the next one.",
	"account":        "The mail account to watch.",
	"folder":         "The mail folder to watch.",
	"cron":           "When to run, such as 0 9 * * 1-5.",
	"every":          "How often to run, such as 15m.",
	"timezone":       "Such as Europe/Berlin. UTC by default.",
	"missed":         "What becomes of times that passed while Pawl was down.",
	"overlap":        "What happens while the last run has not ended.",

	"agent":     "The instruction that a model follows.",
	"action":    "The one tool that this step calls, without a model.",
	"set":       "Values or expressions, by field.",
	"condition": "The field whose value chooses the path.",
	"confirm":   "A question to which a person says yes or no.",
	"wait":      "A length of time such as 3d, a date, or an expression.",
	"tasks":     "Tasks by id. Each starts once its deps are done.",
	"for_each":  "The list for whose items the steps run.",

	"title":    "What people see in place of the id.",
	"note":     "For people. No model reads it.",
	"timeout":  "A length of time, such as 90s.",
	"retry":    "How many attempts, the first included.",
	"attempts": "How many, the first included.",
	"backoff":  "The pause before the second attempt.",
	"approval": "Whether a person must approve first, or a policy. A writing call needs approval by default.",
	"next":     "The step that follows.",
	"label":    "What the builder writes on the path.",
	"on_error": "The step that follows a failure.",
	"on_deny":  "The step that follows a denial.",
	"rounds":   "How often the loop that this step closes may run. 3 by default.",
	"on_limit": "The step that follows once the rounds are used up.",
	"deps":     "The tasks that must be done first.",
	"when":     "An expression. The task is skipped if it is false.",

	"input":     "The fields that the agent reads.",
	"output":    "The fields that the step fills.",
	"tools":     "The only tools that the agent may call.",
	"max_calls": "The most tool calls. 6 by default.",
	"model":     "A model of pawl.yaml.",
	"ask":       "The agent may ask a person back.",
	"knowledge": "The collections that are searched for it.",
	"skills":    "The skills that it may read.",
	"buckets":   "What it may do with each bucket.",
	"read":      "It may search the bucket.",
	"write":     "It may add to the bucket.",
	"use":       "The library agent that does this step.",

	"tool":     "Such as shop.refund.",
	"fixed":    "Parameters that the model cannot change.",
	"limits":   "Comparisons that the arguments must meet, by parameter.",
	"with":     "The arguments, by parameter.",
	"result":   "What to take from the result, by field.",
	"by":       "The users or groups who decide, or an expression.",
	"quorum":   "How many must approve.",
	"remind":   "How long an open request waits before a reminder.",
	"escalate": "Who is brought in when nobody decides.",
	"show":     "Fields that the approvers see, beside those from which the arguments were made.",
	"to":       "Users or groups.",
	"unless":   "Comparisons under which no approval is needed, by parameter.",

	"rules":         "The first that matches gives the path.",
	"otherwise":     "The step that follows if no rule matches.",
	"on_confirm":    "The step that follows a yes.",
	"on_timeout":    "The answer if nobody gives one. deny by default.",
	"skip":          "Take this answer without asking.",
	"concurrency":   "How many run at once.",
	"as":            "The item's name in expressions. item by default.",
	"on_item_error": "What a failed item does to the step.",
	"failed":        "The field that collects the items that failed and were skipped.",
}
