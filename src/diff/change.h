/* One way in which one part differs between two runs. */
#pragma once

#include "base/verdict.h"
#include "launch/cell.h"
#include "launch/quantity.h"
#include "launch/setup.h"
#include "launch/value.h"

/* In the order in which they are reported. */
/* clang-format off */
#define CHANGES(X) \
    X(FAULT, "fault", "Wrong results, crashes or hangs", REGRESSION) \
    X(DEGRADED, "degraded", "Fewer GPUs or SMs, or less memory", REGRESSION) \
    X(EDGE_DOWN, "edge", "Edges that moved down", REGRESSION) \
    X(HOLE, "hole", "New holes", REGRESSION) \
    X(LOST, "lost", "Launches that no longer work", REGRESSION) \
    X(WORSE, "value", "Values that got worse", REGRESSION) \
    X(ERROR, "error", "Changed error codes or stages", REGRESSION) \
    X(MISSING, "missing", "No longer measured", MISSING) \
    X(INCOMPARABLE, "incomparable", "Not comparable, because they try different launches", \
      MISSING) \
    X(ENLARGED, "enlarged", "More SMs or memory", GAIN) \
    X(EDGE_UP, "edge", "Edges that moved up", GAIN) \
    X(GAINED, "gained", "Launches that now work", GAIN) \
    X(BETTER, "value", "Values that got better", GAIN) \
    X(FASTER, "faster", "Times that got better, beyond the tolerance", NOTE) \
    X(SHIFT, "shift", "Times that changed beyond their noise, within the tolerance", NOTE) \
    X(NOISY, "noisy", "Times that moved beyond the tolerance, but within the noise", NOTE) \
    X(UNTIMED, "untimed", "Values that were not compared", NOTE) \
    X(DRIFT, "drift", "Values that changed, and fail nothing", NOTE) \
    X(FLAKE, "flake", "Flakes: changed once, but not in a fresh process", NOTE) \
    X(READING, "reading", "Readings that changed", NOTE) \
    X(MEMORY, "memory", "Differences that the free memory explains", NOTE) \
    X(ADDED, "added", "Measured only in the newer run", NOTE)

#define CHANGE_CONSTANT(id, name, heading, severity) CHANGE_##id,
typedef enum {
    CHANGES(CHANGE_CONSTANT)
    CHANGE_COUNT,
    CHANGE_NONE = CHANGE_COUNT,
} ChangeKind;
/* clang-format on */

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

typedef enum {
    STATE_NONE,
    STATE_CELL,
    STATE_NUMBER,
    STATE_VALUE,
    STATE_WORD,
} StateType;

/* What a change is from, or to. */
typedef struct {
    StateType type;
    Cell cell;
    int64_t number; /* UNKNOWN for an edge at which nothing works */
    Unit unit;
    double value;
    const char *word; /* or what the number counts, if the part does not say */
} State;

#define NO_STATE ((State){STATE_NONE})

/* Keeps only what tells one behaviour from another. */
State state_of_cell(Cell cell);
State state_of_number(const char *name, int64_t number, Unit unit);
State state_of_value(double value);
State state_of_word(const char *word);
bool state_equal(State a, State b);
/* As waivers and JSON have it: "works", "launch:701", "compile", "1024" and so on. */
Phrase state_word(State state);

typedef struct {
    ChangeKind kind;
    Phrase id;
    State from, to;
    size_t count;    /* of launches; 0 if the change is not to particular ones */
    uint32_t causes; /* a bit for each Cause among them */
    Launch example;  /* the first of them */
    Api api;
    const Quantity
        *quantity; /* if the change is in values; the states are then those of the largest change */
    bool waived;
} Change;

/* Whether it is a change in what the GPU does. */
bool change_is_behaviour(ChangeKind kind);
Verdict change_conclusion(const Change *change, bool strict);
