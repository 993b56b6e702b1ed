package pdf

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// maxEngines is how many files are read at once.
	maxEngines = 2
	// pagesPerMiB is in WebAssembly's pages of memory.
	pagesPerMiB = 16
	// growth is the factor by which an engine's memory grows.
	growth = 4
)

var turns = make(chan struct{}, maxEngines)

// engines compiles PDFium once. That takes seconds, so the result is kept in the user's cache folder if it can be.
var engines = sync.OnceValues(func() (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemoryMiB * pagesPerMiB).
		WithCloseOnContextDone(true)
	if folder, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, "mannerbot")); err == nil {
			if pool, err := compile(config.WithCompilationCache(cache)); err == nil {
				return pool, nil
			}
		}
	}
	return compile(config)
})

func compile(config wazero.RuntimeConfig) (pdfium.Pool, error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, limit uint64) experimental.LinearMemory {
		return &memory{limit: limit}
	}))
	return webassembly.Init(webassembly.Config{
		Context: ctx, RuntimeConfig: config, MaxTotal: maxEngines, Stdout: io.Discard, Stderr: io.Discard,
		// Without this, the library mounts the whole disk.
		FSConfig: wazero.NewFSConfig(),
	})
}

// A memory grows in a few long steps. The runtime's short ones would leave several times the limit as garbage.
type memory struct {
	bytes []byte
	limit uint64
}

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		room := m.limit
		for room/growth >= max(size, 1) {
			room /= growth
		}
		m.bytes = append(make([]byte, 0, room), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

// Free leaves the bytes to the garbage collector, since an engine that was killed may still be touching them.
func (*memory) Free() {}

// inSandbox runs a job on an engine of its own, and ends both at the limit. The wait for a turn does not count.
func inSandbox(ctx context.Context, limit time.Duration, job func(pdfium.Pdfium) error) error {
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	pool, err := engines()
	if err != nil {
		return fmt.Errorf("the reader of PDF cannot start: %w", err)
	}
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return fmt.Errorf("the reader of PDF cannot start: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, ErrTooLarge)
	defer cancel()
	// All that the engine holds goes with its memory, so nothing in it needs closing.
	kill := sync.OnceFunc(func() { _ = engine.Kill() })
	defer kill()
	defer context.AfterFunc(ctx, kill)()
	if err := job(engine); ctx.Err() == nil {
		return err
	}
	return context.Cause(ctx)
}
