/* Error messages that people paste, wherever they stand in a log or a traceback. */
#pragma once

#include "base/text.h"
#include "launch/cell.h"

typedef enum {
    MESSAGE_FAILURE,
    MESSAGE_WARNING,
    MESSAGE_VAGUE, /* something failed, but the message does not say what */
} MessageNature;

/* How to tell which GPUs would take it. */
typedef enum {
    TAKERS_UNKNOWN,
    TAKERS_OF_LAUNCH,  /* those on which `launch` works */
    TAKERS_OF_TARGETS, /* those that run one of the targets */
    TAKERS_FROM_TARGET /* that target's, and all later ones */
} Takers;

typedef struct {
    const char *id, *tool;
    Cause cause;
    Stage stage;
    /* Plain words that it always has. A row without them is a CUDA error, known by its words and
     * names. */
    const char *marker;
    const char *pattern; /* an extended regular expression */
    /* A letter for each of its groups: asked, + more that is asked, limit, kernel, other, targets,
     * bulleted targets, version, or - for none. */
    const char *groups;
    /* Lines with blanks, which diagnose.c fills. One that has {{gpu}} is left out if no GPU is
     * known. */
    const char *meaning, *fixes;
    Takers takers;
    const char *takers_lead, *launch;
    MessageNature nature;
    int error;
} MessageType;

extern const MessageType message_types[];
extern const size_t message_type_count;

/* What the message does not give is UNKNOWN or NULL. */
typedef struct {
    const MessageType *type;
    char *quote, *kernel, *other, *targets;
    int64_t asked, limit;
    int64_t version; /* a compute capability, or a PTX ISA */
} Message;

/* Starts zeroed. */
typedef struct {
    Message *list;
    size_t count;
    bool has_more; /* than are kept of one type */
    Bytes lines;   /* joined, as a message may have been wrapped */
} Messages;

/* The line must have been normalised. */
void messages_add_line(Messages *messages, const char *line);
void messages_end(Messages *messages);
/* Both of those, for a whole text. */
void messages_scan(Messages *messages, const char *text);
void messages_release(Messages *messages);
