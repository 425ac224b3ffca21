/* Where in the user's program a call was made. */
#pragma once

#include "watch/event.h"

bool site_is_users(const PythonFrame *frame);

/* The innermost of the user's Python frames, else of all. NULL if there are none. */
const PythonFrame *site_of(const Event *event);

/* Compares the user's Python frames; without any, all Python frames; without any, the native ones.
 */
bool site_equal(const Event *a, const Event *b);
/* The same, but frames in installed packages count too. */
bool site_equal_throughout(const Event *a, const Event *b);

/* "train.py:41 in encoder". The caller frees it. */
char *site_text(const PythonFrame *frame);
