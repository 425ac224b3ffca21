#include "diff/change.h"

#define CHANGE_TYPE(id, name, heading, severity) {name, heading, SEVERITY_##severity},
const ChangeType change_types[CHANGE_COUNT] = {CHANGES(CHANGE_TYPE)};

const char *const severity_names[] = {"regression", "incomplete", "gain", "note"};

State state_of_cell(Cell cell)
{
    if (cell_works(cell))
        return (State){STATE_CELL, {OUTCOME_PASS}};
    cell.cause = CAUSE_NONE;
    cell.stage = cell.outcome == OUTCOME_REJECTED ? cell.stage : STAGE_NONE;
    cell.remark = cell.remark == REMARK_TRUNCATED ? cell.remark : REMARK_NONE;
    return (State){STATE_CELL, cell};
}

State state_of_number(const char *name, int64_t number, Unit unit)
{
    return (State){STATE_NUMBER, .number = number, unit, .word = name};
}

State state_of_value(double value)
{
    return (State){STATE_VALUE, .value = value};
}

State state_of_word(const char *word)
{
    return (State){STATE_WORD, .word = word};
}

bool state_equal(State a, State b)
{
    return a.type == b.type && cell_equal(a.cell, b.cell) && a.number == b.number &&
           a.value == b.value && text_equal(a.word ? a.word : "", b.word ? b.word : "");
}

static Phrase cell_word(Cell cell)
{
    if (cell_works(cell))
        return phrase("works");
    const char *word = cell.stage ? stage_names[cell.stage] : outcome_names[cell.outcome];
    word = cell.remark ? remark_names[cell.remark] : word;
    return cell.error ? phrase("%s:%d", word, cell.error) : phrase("%s", word);
}

Phrase state_word(State state)
{
    if (state.type == STATE_CELL)
        return cell_word(state.cell);
    if (state.type == STATE_VALUE)
        return number_text(state.value);
    if (state.type != STATE_NUMBER)
        return phrase("%s", state.word ? state.word : "");
    Phrase number = state.number == UNKNOWN ? phrase("none") : value_text(state.number, state.unit);
    return state.word ? phrase("%s=%s", state.word, number.text) : number;
}

bool change_is_behaviour(ChangeKind kind)
{
    return kind != CHANGE_NONE && (change_types[kind].severity == SEVERITY_REGRESSION ||
                                   change_types[kind].severity == SEVERITY_GAIN);
}

Verdict change_conclusion(const Change *change, bool strict)
{
    Severity severity = change->waived ? SEVERITY_NOTE : change_types[change->kind].severity;
    if (severity == SEVERITY_REGRESSION || (severity == SEVERITY_GAIN && strict))
        return VERDICT_FAIL;
    return severity == SEVERITY_MISSING ? VERDICT_INCOMPLETE : VERDICT_PASS;
}
