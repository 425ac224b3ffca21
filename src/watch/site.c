#include "watch/site.h"

#include "base/escape.h"
#include "inspect/libraries.h"

#include <unistd.h>

Phrase site_package(const PythonFrame *frame)
{
    /* pip's entry points, such as bin/pytest. */
    const char *name = basename(frame->file);
    bool is_entry_point =
        name - frame->file >= 4 && text_starts_with(name - 4, "bin/") && !strchr(name, '.');
    return is_entry_point ? phrase("%s", name) : library_of(frame->file);
}

bool site_is_users(const PythonFrame *frame)
{
    return !*site_package(frame).text;
}

/* NULL after the last. */
static const PythonFrame *next_frame(const Event *event, const PythonFrame *after, bool only_users)
{
    const PythonFrames *frames = &event->python;
    for (const PythonFrame *at = after ? after + 1 : frames->list;
         at < frames->list + frames->count; at++)
        if (!only_users || site_is_users(at))
            return at;
    return NULL;
}

const PythonFrame *site_of(const Event *event)
{
    const PythonFrame *own = next_frame(event, NULL, true);
    return own ? own : next_frame(event, NULL, false);
}

static bool same_native_frames(const Event *a, const Event *b)
{
    bool same = a->frame_count == b->frame_count;
    for (size_t i = 0; same && i < a->frame_count; i++)
        same = a->frames[i].offset == b->frames[i].offset &&
               text_equal(a->frames[i].module, b->frames[i].module);
    return same;
}

const PythonFrame *site_caller_of(const Event *event)
{
    const PythonFrame *site = site_of(event);
    return site ? next_frame(event, site, site_is_users(site)) : NULL;
}

static bool same_line(const PythonFrame *a, const PythonFrame *b)
{
    return a && b ? a->line == b->line && text_equal(a->file, b->file) : a == b;
}

bool site_equal(const Event *a, const Event *b)
{
    /* In an installed program, the innermost frames are some framework's. */
    if (!site_of(a) || !site_is_users(site_of(a)))
        return site_equal_throughout(a, b);
    return same_line(site_of(a), site_of(b)) && same_line(site_caller_of(a), site_caller_of(b));
}

bool site_equal_throughout(const Event *a, const Event *b)
{
    bool same = a->python.count == b->python.count && (a->python.count || same_native_frames(a, b));
    for (size_t i = 0; same && i < a->python.count; i++)
        same = same_line(&a->python.list[i], &b->python.list[i]);
    return same;
}

char *site_text(const PythonFrame *frame)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    const char *file = library_short_path(frame->file);
    if (here && text_starts_with(file, here) && file[strlen(here)] == '/')
        file += strlen(here) + 1;
    char *text = text_format("%s:%ld in %s", file, frame->line, frame->function);
    escape_controls(text);
    return text;
}
