package builtins

import (
	"context"
	"fmt"
	"regexp"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/util"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/memo"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
)

// Shared holds the schemas and patterns that rules have given, for the libraries of any number of root modules.
// The zero Shared is ready for use.
type Shared struct {
	mu       sync.Mutex
	schemas  *util.HasherMap[ast.Value, *Schema]
	patterns memo.Map[*namePattern]
}

// schema returns the same Schema for equal values.
func (s *Shared) schema(parser tfconfig.Parser, value ast.Value) (*Schema, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.schemas == nil {
		s.schemas = util.NewHasherMap[ast.Value, *Schema](ast.ValueEqual)
	}
	if parsed, cached := s.schemas.Get(value); cached {
		return parsed, nil
	}
	parsed, err := parseSchema(parser, value)
	if err != nil {
		return nil, fmt.Errorf("invalid schema: %w", err)
	}
	s.schemas.Put(value, parsed)
	return parsed, nil
}

// pattern returns the same namePattern for equal texts.
func (s *Shared) pattern(text string) (*namePattern, error) {
	return s.patterns.Do(context.Background(), text, func() (*namePattern, error) {
		compiled, err := regexp.Compile(text)
		return &namePattern{compiled: compiled}, err
	})
}

// namePattern remembers its answers, since the same names recur in many modules.
type namePattern struct {
	compiled *regexp.Regexp
	answers  sync.Map
}

func (p *namePattern) matches(name string) bool {
	answer, known := p.answers.Load(name)
	if !known {
		answer, _ = p.answers.LoadOrStore(name, p.compiled.MatchString(name))
	}
	return answer.(bool)
}
