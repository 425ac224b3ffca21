#include "launch/backend.h"

#include "base/escape.h"
#include "base/memory.h"

enum {
    NOTE_LIMIT = 20
};

const char *const fact_names[FACT_COUNT] = {
    [FACT_REGS] = "regs",
    [FACT_STATIC_SHARED] = "static_shared_bytes",
    [FACT_LOCAL] = "local_bytes",
    [FACT_PARAMS] = "param_bytes",
    [FACT_MAX_THREADS] = "max_threads",
    [FACT_RESIDENT_BLOCKS] = "resident_blocks",
    [FACT_MAX_CLUSTER] = "max_cluster",
    [FACT_FREE_BEFORE] = "free_before_bytes",
    [FACT_FREE_AFTER] = "free_after_bytes",
    [FACT_FREE_AFTER_REPEAT] = "free_after_repeat_bytes",
    [FACT_STACK_AFTER] = "stack_after_bytes",
    [FACT_SEEN_DYNAMIC_SHARED] = "seen_dynamic_shared_bytes",
};

Detail detail_blank(void)
{
    Detail detail = {.cell = cell_skipped(REMARK_NOT_REACHED)};
    for (int i = 0; i < FACT_COUNT; i++)
        detail.facts[i] = UNKNOWN;
    return detail;
}

void backend_note(Backend *backend, const char *text)
{
    char *note = escape_copy(text);
    if (backend->note_count < NOTE_LIMIT &&
        text_find((const char *const *)backend->notes, backend->note_count, note) < 0)
        *ARRAY_PUSH(backend->notes, backend->note_count) = note;
    else
        free(note);
}

void backend_close(Backend *backend)
{
    for (size_t i = 0; i < backend->note_count; i++)
        free(backend->notes[i]);
    free(backend->notes);
    backend->close(backend);
}
