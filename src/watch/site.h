/* Where in the user's program a call was made. */
#pragma once

#include "watch/event.h"

/* Empty for the user's own. */
Phrase site_package(const PythonFrame *frame);
bool site_is_users(const PythonFrame *frame);

/* The innermost of the user's Python frames, else of all. NULL if there are none. */
const PythonFrame *site_of(const Event *event);

/* The frame that called that one, of the same kind. NULL if there is none. */
const PythonFrame *site_caller_of(const Event *event);

/* Compares those two or, without Python frames, the native ones. The caller counts because a
 * function that only wraps a launch is no place to look. */
bool site_equal(const Event *a, const Event *b);
/* Compares all Python frames instead. */
bool site_equal_throughout(const Event *a, const Event *b);

/* "train.py:41 in encoder". The caller frees it. */
char *site_text(const PythonFrame *frame);
