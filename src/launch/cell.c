#include "launch/cell.h"

#include "launch/codes.h"

const char *const outcome_names[OUTCOME_COUNT] = {
    "skipped", "pass", "accepted", "rejected", "wrong", "crashed", "timeout",
};

const char *const stage_names[STAGE_COUNT] = {"", "compile", "load", "configure", "launch", "run"};

#define CAUSE_NAME(id, name, letter, colour) name,
const char *const cause_names[CAUSE_COUNT] = {"", CAUSES(CAUSE_NAME) "unexplained"};

const char *const remark_names[REMARK_COUNT] = {
    "",
    "unchecked",
    "rounded",
    "graph",
    "truncated",
    "flaky",
    "unbuildable",
    "inexpressible",
    "unsupported",
    "no-memory",
    "build-failed",
    "not-reached",
};

const char *const remark_texts[REMARK_COUNT] = {
    [REMARK_NONE] = "",
    [REMARK_UNCHECKED] = "the null kernel writes nothing back, so it passes on the API's word",
    [REMARK_ROUNDED] = "a need was rounded up to the next that a kernel can have",
    [REMARK_GRAPH] = "too long to run, so tried as a graph node and on the smallest grid",
    [REMARK_TRUNCATED] = "known deviation: the runtime cuts the dynamic shared size to 32 bits",
    [REMARK_FLAKY] = "differed from the baseline once, but not in a fresh worker",
    [REMARK_UNBUILDABLE] = "no kernel can be built with exactly these needs",
    [REMARK_INEXPRESSIBLE] = "a value does not fit the API's argument",
    [REMARK_UNSUPPORTED] = "this GPU or compile route lacks the feature",
    [REMARK_NO_MEMORY] = "too little GPU memory was free",
    [REMARK_BUILD_FAILED] = "the compiler failed for a reason other than a limit",
    [REMARK_NOT_REACHED] = "the run stopped first",
};

bool cell_is_out_of_memory(Cell cell)
{
    return cell.outcome == OUTCOME_REJECTED && cell.error == CODE_OUT_OF_MEMORY;
}

bool cell_is_fault(Cell cell)
{
    return (cell.outcome == OUTCOME_WRONG && cell.remark != REMARK_TRUNCATED) ||
           cell.outcome == OUTCOME_CRASHED || cell.outcome == OUTCOME_TIMEOUT;
}

bool cell_is_missing(Cell cell)
{
    return cell.outcome == OUTCOME_SKIPPED && cell.remark != REMARK_UNBUILDABLE &&
           cell.remark != REMARK_INEXPRESSIBLE && cell.remark != REMARK_UNSUPPORTED;
}

Phrase cell_text(Cell cell)
{
    const char *outcome = outcome_names[cell.outcome];
    if (cell.outcome == OUTCOME_SKIPPED || cell.remark == REMARK_TRUNCATED)
        return phrase("%s (%s)", outcome, remark_texts[cell.remark]);
    if (cell_works(cell))
        return phrase("%s", outcome);

    const char *stage = stage_names[cell.stage];
    const char *cause = cause_names[cell.cause];
    if (cell.error)
        return phrase("%s at %s (%s%serror %d)", outcome, stage, cause, *cause ? ", " : "",
                      cell.error);
    return *cause ? phrase("%s at %s (%s)", outcome, stage, cause)
                  : phrase("%s at %s", outcome, stage);
}
