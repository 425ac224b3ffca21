/* Error messages that people paste, wherever they stand in a log or a traceback. */
#pragma once

#include "launch/cell.h"

enum {
    LINE_LIMIT_BYTES = 1 << 20
};

typedef enum {
    MESSAGE_FAILURE,
    MESSAGE_WARNING,
    MESSAGE_VAGUE, /* something failed, but the message does not say what */
} MessageKind;

/* How to tell which GPUs support what the message complains of. */
typedef enum {
    SUPPORT_UNKNOWN,
    SUPPORT_BY_LAUNCH,  /* those on which `launch` works */
    SUPPORT_BY_TARGETS, /* those that run one of the targets */
    SUPPORT_FROM_TARGET /* that target's, and all later ones */
} SupportTest;

typedef struct {
    const char *id, *tool;
    Cause cause;
    Stage stage;
    /* Text that the message always holds. NULL for a CUDA error, which is found by `error`. */
    const char *marker;
    const char *pattern; /* an extended regular expression */
    /* A letter for each of its groups: asked, + more that is asked, limit, kernel, other, targets,
     * bulleted targets, version, or - for none. */
    const char *groups;
    /* Lines with blanks, which diagnose.c fills. One that has {{gpu}} is left out if no GPU is
     * known. */
    const char *meaning, *fixes;
    SupportTest support;
    const char *support_lead, *launch;
    MessageKind kind;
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
    bool has_more; /* some were dropped, as only so many of one type are kept */
    Bytes lines;   /* joined, as a message may have been wrapped */
} Messages;

/* The line must have been normalised. */
void messages_add_line(Messages *messages, const char *line);
void messages_end(Messages *messages);
/* Both of those, for a whole text. */
void messages_scan(Messages *messages, const char *text);
void messages_release(Messages *messages);
