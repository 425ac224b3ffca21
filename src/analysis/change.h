/* One way in which one sweep, edge or observation differs between two runs. */
#pragma once

#include "analysis/result.h"
#include "analysis/shift.h"

/* In the order in which they are reported. */
typedef enum {
    CHANGE_FAULT,
    CHANGE_EDGE_DOWN,
    CHANGE_HOLE,
    CHANGE_LOST,
    CHANGE_ERROR,
    CHANGE_MISSING,
    CHANGE_INCOMPARABLE,
    CHANGE_EDGE_UP,
    CHANGE_GAINED,
    CHANGE_FLAKE,
    CHANGE_READING,
    CHANGE_MEMORY,
    CHANGE_ADDED,
    CHANGE_COUNT,
} ChangeKind;

typedef enum {
    SEVERITY_REGRESSION,
    SEVERITY_MISSING,
    SEVERITY_GAIN,
    SEVERITY_NOTE,
} Severity;

typedef struct {
    const char *name;
    const char *heading;
    Severity severity;
} ChangeType;

extern const ChangeType change_types[CHANGE_COUNT];
extern const char *const severity_names[];

typedef struct {
    ChangeKind kind;
    char id[96];
    char from[48], to[48]; /* one word each: a value, or a cell such as "launch:701" */
    size_t count;          /* of launches; 0 if the change is not to particular ones */
    uint32_t causes;       /* a bit for each Cause among them */
    Launch example;        /* the first of them */
    Api api;
    bool waived;
} Change;

/* A cell as a change's `from` or `to`: "works", "launch:701", "compile", "crashed" and so on. */
Phrase change_cell_word(Cell cell);

Result change_result(const Change *change, bool strict);
