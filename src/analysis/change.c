#include "analysis/change.h"

const ChangeType change_types[CHANGE_COUNT] = {
    [CHANGE_FAULT] = {"fault", "Wrong results, crashes or hangs", SEVERITY_REGRESSION},
    [CHANGE_EDGE_DOWN] = {"edge", "Edges that moved down", SEVERITY_REGRESSION},
    [CHANGE_HOLE] = {"hole", "New holes", SEVERITY_REGRESSION},
    [CHANGE_LOST] = {"lost", "Launches that no longer work", SEVERITY_REGRESSION},
    [CHANGE_ERROR] = {"error", "Changed error codes or stages", SEVERITY_REGRESSION},
    [CHANGE_MISSING] = {"missing", "No longer measured", SEVERITY_MISSING},
    [CHANGE_INCOMPARABLE] = {"incomparable", "Not comparable, because they try different launches",
                             SEVERITY_MISSING},
    [CHANGE_EDGE_UP] = {"edge", "Edges that moved up", SEVERITY_GAIN},
    [CHANGE_GAINED] = {"gained", "Launches that now work", SEVERITY_GAIN},
    [CHANGE_FLAKE] = {"flake", "Flakes: changed once, but not in a fresh worker", SEVERITY_NOTE},
    [CHANGE_READING] = {"reading", "Readings that changed", SEVERITY_NOTE},
    [CHANGE_MEMORY] = {"memory", "Differences that the free memory explains", SEVERITY_NOTE},
    [CHANGE_ADDED] = {"added", "Measured only in the newer run", SEVERITY_NOTE},
};

const char *const severity_names[] = {"regression", "incomplete", "gain", "note"};

Phrase change_cell_word(Cell cell)
{
    if (cell_works(cell))
        return phrase("works");
    const char *word =
        cell.outcome == OUTCOME_REJECTED ? stage_names[cell.stage] : outcome_names[cell.outcome];
    if (cell.remark == REMARK_TRUNCATED)
        word = remark_names[cell.remark];
    return cell.error ? phrase("%s:%d", word, cell.error) : phrase("%s", word);
}

Result change_result(const Change *change, bool strict)
{
    Severity severity = change->waived ? SEVERITY_NOTE : change_types[change->kind].severity;
    if (severity == SEVERITY_REGRESSION || (severity == SEVERITY_GAIN && strict))
        return RESULT_FAIL;
    return severity == SEVERITY_MISSING ? RESULT_INCOMPLETE : RESULT_PASS;
}
