package sandbox

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"modernc.org/quickjs"

	"pawl/internal/value"
)

//go:embed prelude.js
var prelude string

var preludeBytecode = sync.OnceValues(func() ([]byte, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return nil, err
	}
	code, err := vm.Compile(prelude, quickjs.EvalGlobal)
	return code, errors.Join(err, vm.Close())
})

// An interpreter does one job, in a worker.
type interpreter struct {
	vm     *quickjs.VM
	entry  quickjs.Value // the function that the prelude yields
	random *rand.Rand
	logged int
}

func newInterpreter(log func(string)) (*interpreter, error) {
	code, err := preludeBytecode()
	if err != nil {
		return nil, err
	}
	js := &interpreter{}
	if js.vm, err = quickjs.NewVM(); err != nil {
		return nil, err
	}
	err = errors.Join(
		js.vm.RegisterFunc("random", func() float64 { return js.random.Float64() }, false),
		js.vm.RegisterFunc("isDouble", func(digits string) bool { return isDouble(json.Number(digits)) }, false),
		js.vm.RegisterFunc("log", func(line string) bool {
			if js.logged++; js.logged > maxLogLines {
				line = fmt.Sprintf("(the log keeps only its first %d lines)", maxLogLines)
			}
			log(value.Shorten(line, maxLineBytes))
			return js.logged <= maxLogLines
		}, false),
	)
	if err != nil {
		return nil, err
	}
	js.entry, err = js.vm.EvalBytecodeValue(code)
	return js, err
}

func (js *interpreter) close() error {
	js.entry.Free()
	return js.vm.Close()
}

// run reads the inputs from lines, all of them even if it fails, and returns the result as JSON.
func (js *interpreter) run(r request, lines <-chan string) (string, *Error) {
	memory := baseMemory + memoryPerInput*r.InputBytes
	js.vm.SetMemoryLimit(uintptr(memory))
	js.vm.SetGCThreshold(uintptr(memory / 4)) // it only finds cycles, and large inputs would set it off again and again
	js.random = rand.New(rand.NewChaCha8([32]byte(r.Seed)))
	began := time.Now()
	result, err := js.execute(r, lines)
	if err == nil && len(result) > r.ResultBytes {
		return "", &Error{Cause: TooLarge, Message: fmt.Sprintf("the result takes %s, and the limit is %s", size(len(result)), size(r.ResultBytes))}
	} else if err == nil {
		return result, nil
	}
	thrown, ok := errors.AsType[*quickjs.Error](err)
	if !ok {
		return "", &Error{Cause: Crashed, Message: value.Shorten(err.Error(), maxLineBytes)}
	}
	failure := &Error{Cause: Thrown, Message: cmp.Or(value.Shorten(strings.TrimPrefix(thrown.Error(), "Error: "), maxLineBytes), "the code threw an error with no message")}
	switch internal := thrown.Name == "InternalError"; {
	case internal && thrown.Message == "interrupted" && time.Since(began) >= r.Timeout:
		failure = timedOut(r.Timeout)
	case internal && thrown.Message == "stack overflow":
		failure.Message = "calls are nested too deep; look for a recursion that does not end"
	case internal && thrown.Message == "out of memory", thrown.Error() == "null": // no memory was left for the error
		failure = &Error{Cause: TooLarge, Message: fmt.Sprintf("the code needs more than its %s of memory", size(memory))}
	}
	failure.Line = lineOf(thrown.Stack, r.Source)
	return "", failure
}

func (js *interpreter) execute(r request, lines <-chan string) (result string, err error) {
	for i, joined := range r.Lists {
		for part := <-lines; part != ""; part = <-lines {
			if err == nil {
				_, err = js.entry.Call(quickjs.UndefinedValue, "input", i, part, joined, r.Inexact)
			}
		}
	}
	if err = errors.Join(err, js.vm.SetEvalTimeout(r.Timeout)); err != nil {
		return "", err
	}
	// A stack names all scripts alike, so the code's lines are numbered on from the prelude's.
	script := strings.Repeat("\n", preludeLines) + "(function (" + strings.Join(r.Names, ", ") + `) { "use strict"; ` + r.Source + "\n})"
	if r.CompileOnly {
		_, err := js.vm.Compile(script, quickjs.EvalGlobal)
		return "", err
	}
	v, err := js.entry.Call(quickjs.UndefinedValue, "run", script, r.Now)
	result, _ = v.(string)
	return result, err
}

var (
	preludeLines = strings.Count(prelude, "\n")
	stackLine    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<(?:eval|input)>:(\d+)`) })
)

// lineOf returns the innermost line of the source that is on a stack, or 0.
func lineOf(stack, source string) int {
	for frame := range strings.Lines(stack) {
		if match := stackLine().FindStringSubmatch(frame); match != nil {
			if line, _ := strconv.Atoi(match[1]); line > preludeLines {
				// What is left open is noticed only after the last line.
				return min(line-preludeLines, strings.Count(strings.TrimRight(source, "\n"), "\n")+1)
			}
		}
	}
	return 0
}

func size(bytes int) string { return humanize.IBytes(uint64(bytes)) }
