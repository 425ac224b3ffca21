#include "watch/site.h"

#include "base/escape.h"
#include "base/memory.h"
#include "inspect/libraries.h"

#include <string.h>
#include <unistd.h>

bool site_is_users(const PythonFrame *frame)
{
    return !*library_of(frame->file).text;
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

static bool same_frames(const Event *a, const Event *b, bool only_users)
{
    if (!a->python.count && !b->python.count)
        return same_native_frames(a, b);
    const PythonFrame *first = NULL;
    const PythonFrame *second = NULL;
    do {
        first = next_frame(a, first, only_users);
        second = next_frame(b, second, only_users);
    } while (first && second && first->line == second->line &&
             text_equal(first->file, second->file));
    return !first && !second;
}

bool site_equal(const Event *a, const Event *b)
{
    return same_frames(a, b, next_frame(a, NULL, true) != NULL);
}

bool site_equal_throughout(const Event *a, const Event *b)
{
    return same_frames(a, b, false);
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
