#include "launch/backend.h"

#include "base/escape.h"

enum {
    NOTE_LIMIT = 20
};

#define FACT_NAME(id, name) name,
const char *const fact_names[FACT_COUNT] = {FACTS(FACT_NAME)};

Detail detail_blank(void)
{
    Detail detail = {.cell = cell_skipped(REMARK_NOT_REACHED)};
    for (int i = 0; i < FACT_COUNT; i++)
        detail.facts[i] = UNKNOWN;
    return detail;
}

void backend_note(Backend *backend, const char *text)
{
    AUTO_FREE char *note = escape_copy(text);
    if (backend->notes.count < NOTE_LIMIT)
        text_list_add_once(&backend->notes, note);
}

void backend_close(Backend *backend)
{
    text_list_release(&backend->notes);
    if (backend->close)
        backend->close(backend);
    free(backend);
}

Phrase readback_text(const Readback *readback)
{
    if (readback->got == readback->expected)
        return phrase("%s", readback->detail);
    return phrase("expected 0x%lx, got 0x%lx: %s", readback->expected, readback->got,
                  readback->detail);
}

Phrase checked_text(Cell cell, const Readback *readback)
{
    if (cell.remark == REMARK_UNSUPPORTED)
        return phrase("not available: %s", readback->detail);
    if (cell.outcome == OUTCOME_REJECTED)
        return phrase("FAILS: %s (error %d)", readback->detail, cell.error);
    if (cell.outcome == OUTCOME_WRONG)
        return phrase("WRONG: %s", readback_text(readback).text);
    if (cell.remark == REMARK_SMS_MISSED)
        return phrase("INCOMPLETE: only %s", readback->detail);
    return cell_works(cell) ? phrase("pass: %s", readback->detail) : cell_text(cell);
}
