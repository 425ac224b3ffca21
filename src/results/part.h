/* A part: launches that belong together, and what became of each. Results hold nothing else, so
 * whatever only reads launches and cells treats every kind alike. */
#pragma once

#include "launch/backend.h"
#include "launch/cell.h"
#include "launch/range.h"

/* A long row of cells, held as runs of equal ones. */
typedef struct {
    uint32_t end; /* one past the run's last cell */
    Cell cell;
} Run;

typedef struct {
    Run *runs;
    size_t run_count;
} CellRuns;

size_t cell_runs_count(const CellRuns *cells);
void cell_runs_append(CellRuns *cells, Cell cell, size_t repeat);

/* The run that holds the cell at `index`, which must exist. */
const Run *cell_runs_find(const CellRuns *cells, size_t index);
Cell cell_runs_at(const CellRuns *cells, size_t index);

void cell_runs_release(CellRuns *cells);

enum {
    SWEEP_AXES = 3,
    READBACK_LIMIT = 8 /* in one part */
};

/* What a part is called. Probe and name identify it. */
typedef struct {
    char *probe;
    char *name;
    char *title;
} Label;

Label label_new(const char *probe, const char *name, const char *title);
bool label_equal(const Label *a, const Label *b);

/* "probe/name". */
Phrase label_id(const Label *label);

typedef enum {
    PART_SWEEP,       /* every combination of up to three axes */
    PART_EDGE,        /* a search for the last value of one axis that works */
    PART_OBSERVATION, /* one launch looked at closely */
    PART_OMISSION,    /* nothing: the plan left it out, and the title is the reason */
    PART_KIND_COUNT,
} PartKind;

typedef struct {
    int64_t value;
    Cell cell;
} Trial;

typedef struct {
    PartKind kind;
    Label label;
    Launch base;
    Budget budget;

    /* A sweep or an observation may have a value for each launch. Edges have none. */
    const Quantity *quantity;
    Sample *samples; /* NULL until it is run */

    /* Of checked work: an observation's, or those of a sweep's first few wrong cells. */
    Readback *readbacks;
    size_t readback_count;

    /* A sweep's. Its cells run along x first, then y, then z. */
    Range ranges[SWEEP_AXES];
    size_t range_count;
    CellRuns cells;
    CappedBuild *builds; /* as many as sweep_build_count() says, or NULL */

    /* An edge's. */
    const Axis *axis;
    const Axis *follower; /* optional: takes the same values, as a grid must follow its cluster */
    int64_t low, high, step; /* the values searched: low, low + step, ... up to high */
    bool ignores_memory;     /* running out of memory counts as working */
    Fact ask;                /* the driver's own figure for this edge, if it has one */
    int64_t reported;        /* its answer */
    Trial *trials;           /* ascending */
    size_t trial_count;

    /* An observation's. */
    Api api; /* API_DEFAULT for the run's own */
    Detail detail;
} Part;

/* For a function that takes only one kind. */
typedef Part Sweep;
typedef Part Edge;
typedef Part Observation;

/* Takes the label over. Nothing is tried yet. */
Part part_make(PartKind kind, Label label, Launch base);
/* The same launches, not yet tried. */
Part part_copy_plan(const Part *part);
void part_release(Part *part);

Api part_api(const Part *part, const Setup *setup);
Launch part_launch(const Part *part, size_t index);
/* NO_SAMPLE if it has none. */
Sample part_sample(const Part *part, size_t index);
/* Makes room for its samples, and sets them all to NO_SAMPLE. */
void part_clear_samples(Part *part);

bool part_is_checked_work(const Part *part);
/* Keeps it if it tells something, and there is room. */
void part_keep_readback(Part *part, size_t index, Readback readback);
/* NULL if that cell has none. */
const Readback *part_readback(const Part *part, size_t index);

/* Whether two parts of one kind ask the same. */
bool part_comparable(const Part *a, const Part *b);

/* Neighbouring launches of a part that fared alike. */
typedef struct {
    size_t first, count;
    Cell cell;
    size_t number; /* of the spans so far */
} Span;

/* Moves a span, which starts zeroed, on to the next. False after the last. */
bool part_next_span(const Part *part, Span *span);

/* Replaces each cell with what `revise` makes of it. */
void part_revise(Part *part, Cell (*revise)(const void *context, Launch launch, Cell cell),
                 const void *context);
