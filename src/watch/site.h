/* Where in the user's program a call was made. */
#pragma once

#include "watch/event.h"

/* Empty for the user's own. */
Phrase site_package(const PythonFrame *frame);
bool site_is_users(const PythonFrame *frame);

/* The innermost of the user's Python frames, else of all. NULL if there are none. */
const PythonFrame *site_of(const Event *event);

/* The frame that called site_of(); the user's next one if that is the user's. May be NULL. */
const PythonFrame *site_caller_of(const Event *event);

/* Compares the site and its caller or, without Python frames, the native frames. The caller is
 * included so that two uses of one wrapper function count as two sites. */
bool site_equal(const Event *a, const Event *b);
/* Compares all Python frames instead. */
bool site_equal_throughout(const Event *a, const Event *b);

/* "train.py:41 in encoder". The caller frees it. */
char *site_text(const PythonFrame *frame);
