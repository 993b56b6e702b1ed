package extract

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
)

// Fields is [Selection.Processor] for mere fields.
func Fields(definitions []string, logger *slog.Logger) *process.Processor {
	return Selection{Fields: definitions}.Processor(logger)
}

// FieldNames returns the names that the definitions give, or says what is wrong with one.
func FieldNames(definitions []string) ([]string, error) {
	parsed, err := parseFields(definitions, false)
	return parsed.names(), err
}

// StoredFieldNames is [FieldNames] for the definitions in force: those given, or else those of the stored crawl.
func StoredFieldNames(ctx context.Context, store frontier.Store, definitions []string) ([]string, error) {
	kept, readErr := Stored(ctx, store)
	names, err := FieldNames(Selection{Fields: definitions}.Over(kept).Fields)
	return names, cmp.Or(readErr, err)
}
