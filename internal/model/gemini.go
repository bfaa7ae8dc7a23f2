package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/genai"
)

const (
	geminiMaxTools = 512

	// foreignSignature is what Google documents for a call that the model did not make itself.
	foreignSignature = `"skip_thought_signature_validator"`

	vertexModels = "/publishers/google"
)

var (
	geminiVersion = regexp.MustCompile(`/v1(alpha|beta1?)?($|/projects/)`)
	sinceGemini3  = regexp.MustCompile(`gemini-[3-9]`)
)

// gemini is Google's generateContent API.
type gemini struct{}

func (gemini) traits(name, address string) traits {
	return traits{
		maxTools: geminiMaxTools, schemas: plainRefs, gemini: true,
		vertex: strings.HasSuffix(geminiRoot(address), vertexModels), imageResults: sinceGemini3.MatchString(name),
	}
}

// geminiRoot returns the address under which the models are. The SDK's default version, v1, lacks
// the preview models and the -latest names.
func geminiRoot(address string) string {
	address = strings.TrimSuffix(address, "/")
	if strings.HasSuffix(address, vertexModels) {
		return address
	}
	version, models := "/v1beta", ""
	if strings.HasSuffix(hostOf(address), "aiplatform.googleapis.com") {
		version, models = "/v1beta1", vertexModels
	}
	if geminiVersion.MatchString(address) {
		version = ""
	}
	return address + version + models
}

func (gemini) settings(m *model, _ endpoint) map[string]any {
	settings := map[string]any{}
	if m.MaxTokens > 0 {
		settings["generationConfig"] = map[string]any{"maxOutputTokens": m.MaxTokens}
	}
	return merge(settings, m.Options)
}

func (gemini) constraint(schema json.RawMessage) map[string]any {
	return map[string]any{"generationConfig": map[string]any{"responseMimeType": "application/json", "responseJsonSchema": schema}}
}

// A geminiExchange is one call's bodies on their way round the SDK, which has no method for raw
// ones and passes every number through a float64.
type geminiExchange struct {
	body     []byte
	response *http.Response
}

type geminiExchangeKey struct{}

func (gemini) client(e endpoint) (poster, error) {
	options := genai.HTTPOptions{Headers: http.Header{}}
	options.BaseURL, options.APIVersion = path.Split(geminiRoot(e.url)) // the SDK joins them again
	for name, value := range e.headers {
		options.Headers.Set(name, value)
	}
	client, err := genai.NewClient(context.Background(), &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, HTTPOptions: options,
		APIKey:     cmp.Or(e.key, "none"), // without one it takes the environment's
		HTTPClient: &http.Client{Transport: transport(e.divert)},
	})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, body []byte) (*http.Response, error) {
		exchange := &geminiExchange{body: body}
		ctx = context.WithValue(ctx, geminiExchangeKey{}, exchange)
		for _, err := range client.Models.GenerateContentStream(ctx, e.name, nil, nil) {
			if err != nil {
				return exchange.response, err
			}
		}
		return exchange.response, nil
	}, nil
}

// divert sends the SDK's request with the exchange's body, and keeps the response from the SDK.
func (e endpoint) divert(addressed *http.Request) (*http.Response, error) {
	exchange := addressed.Context().Value(geminiExchangeKey{}).(*geminiExchange)
	request, err := http.NewRequestWithContext(addressed.Context(), addressed.Method, addressed.URL.String(), bytes.NewReader(exchange.body))
	if err != nil {
		return nil, err
	}
	request.Header = addressed.Header
	if exchange.response, err = e.http.Transport.RoundTrip(request); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

type geminiContent struct {
	Role  string       `json:"role,omitempty"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text      *string         `json:"text,omitempty"`
	Thought   json.RawMessage `json:"thought,omitempty"`
	Call      *geminiCall     `json:"functionCall,omitempty"`
	Result    *geminiCall     `json:"functionResponse,omitempty"`
	Image     *geminiImage    `json:"inlineData,omitempty"`
	Signature json.RawMessage `json:"thoughtSignature,omitempty"`
}

type geminiImage struct {
	MediaType string `json:"mimeType"`
	Data      []byte `json:"data"`
}

type geminiCall struct {
	ID        string            `json:"id,omitempty"`
	Name      string            `json:"name"`
	Arguments json.RawMessage   `json:"args,omitempty"`
	Response  map[string]string `json:"response,omitempty"`
	Parts     []geminiPart      `json:"parts,omitempty"`
}

type geminiFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"parametersJsonSchema"`
}

func (gemini) conversation(p *prompt) any {
	var body struct {
		System   *geminiContent                `json:"systemInstruction,omitempty"`
		Contents []geminiContent               `json:"contents"`
		Tools    []map[string][]geminiFunction `json:"tools,omitempty"`
		Resume   string                        `json:"continuationToken,omitempty"`
	}
	body.Resume = p.continuation
	if p.system != "" {
		body.System = &geminiContent{Parts: []geminiPart{{Text: &p.system}}}
	}
	for _, t := range p.turns {
		if len(t.pieces) > 0 {
			body.Contents = append(body.Contents, geminiReply(t.pieces))
			continue
		}
		var parts, images []geminiPart
		for _, result := range t.results {
			key := "output"
			if result.IsError {
				key = "error"
			}
			response := &geminiCall{ID: result.CallID, Name: result.Name, Response: map[string]string{key: result.Text}}
			parts = append(parts, geminiPart{Result: response})
			if result.Image == nil {
				continue
			}
			if image := (geminiPart{Image: &geminiImage{result.Image.MediaType, result.Image.Data}}); p.imageResults {
				response.Parts = []geminiPart{image}
			} else {
				images = append(images, image)
			}
		}
		parts = append(parts, images...)
		if t.text != "" {
			parts = append(parts, geminiPart{Text: &t.text})
		}
		body.Contents = append(body.Contents, geminiContent{"user", parts})
	}
	var functions []geminiFunction
	for _, tool := range p.tools {
		functions = append(functions, geminiFunction{tool.Name, tool.Description, tool.Schema})
	}
	if len(functions) > 0 {
		body.Tools = append(body.Tools, map[string][]geminiFunction{"functionDeclarations": functions})
	}
	return &body
}

func geminiReply(pieces []piece) geminiContent {
	content := geminiContent{Role: "model"}
	firstCall := true
	for _, p := range pieces {
		part := geminiPart{Signature: p.own.raw("thoughtSignature")}
		switch p.kind {
		case textKind:
			part.Text = &p.text
		case ownKind:
			part.Text, part.Thought = new(gjson.Parse(p.own.get("text")).Str), p.own.raw("thought")
		case callKind:
			part.Call = &geminiCall{ID: p.call.ID, Name: p.call.Name, Arguments: []byte(p.call.Arguments)}
			if firstCall && part.Signature == nil {
				part.Signature = json.RawMessage(foreignSignature)
			}
			firstCall = false
		}
		content.Parts = append(content.Parts, part)
	}
	return content
}

func (gemini) reader(a *answer) func(gjson.Result) {
	return func(chunk gjson.Result) {
		candidate := chunk.Get("candidates.0")
		for _, part := range candidate.Get("content.parts").Array() {
			readGeminiPart(a, part)
		}
		a.continuation = cmp.Or(candidate.Get("continuationToken").Str, a.continuation)
		if reason := candidate.Get("finishReason").Str; reason != "" {
			a.end(geminiEnding(genai.FinishReason(reason)), reason)
		}
		if reason := chunk.Get("promptFeedback.blockReason").Str; reason != "" {
			a.end(declined, reason)
		}
		if usage := chunk.Get("usageMetadata"); usage.Get("promptTokenCount").Exists() {
			a.tokens = tokens{
				input:  usage.Get("promptTokenCount").Int(),
				output: usage.Get("candidatesTokenCount").Int() + usage.Get("thoughtsTokenCount").Int(),
				cached: usage.Get("cachedContentTokenCount").Int(),
			}
		}
	}
}

// readGeminiPart joins the fragments of a text, but a signed part stays a part of its own.
func readGeminiPart(a *answer, part gjson.Result) {
	call, text, signature := part.Get("functionCall"), part.Get("text").Str, part.Get("thoughtSignature")
	var d *draft
	switch signed := signature.Str != ""; {
	case call.IsObject():
		d = a.beginCall(call.Get("id").Str, call.Get("name").Str)
		a.grow(&d.text, argumentsOf(call.Get("args")))
	case part.Get("thought").Bool():
		if signed {
			a.keepAll(part)
		}
		return
	case text == "" && !signed:
		return
	default:
		if n := len(a.drafts); n > 0 && !signed && a.drafts[n-1].kind == textKind && len(a.drafts[n-1].own) == 0 {
			d = a.drafts[n-1]
		} else {
			d = a.begin(textKind)
		}
		a.say(d, text)
	}
	a.keep(d, "thoughtSignature", signature)
}

func geminiEnding(reason genai.FinishReason) ending {
	switch reason {
	case genai.FinishReasonUnspecified:
		return unfinished
	case genai.FinishReasonStop:
		return complete
	case genai.FinishReasonMaxTokens:
		return outOfTokens
	case genai.FinishReasonContinuation:
		return paused
	case genai.FinishReasonMalformedFunctionCall, genai.FinishReasonMalformedResponse, genai.FinishReasonUnexpectedToolCall,
		genai.FinishReasonTooManyToolCalls, genai.FinishReasonOther:
		return botched
	}
	return declined // the other reasons name filters
}
