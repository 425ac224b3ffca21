/* Clears away what this process would leave behind if it were killed. A helper process does it, and
 * exists only while something is held. A forked child has a helper of its own. */
#pragma once

#include <sys/types.h>

/* The file or folder is removed, with all in it, unless it is released first. */
void cleanup_hold_path(const char *path);
void cleanup_release_path(const char *path);

/* Between these two, which nest, a process group is killed unless it is released first. A child
 * may ask for that between its fork and its exec. */
void cleanup_begin(void);
void cleanup_end(void);
void cleanup_hold_group(pid_t group);
void cleanup_release_group(pid_t group);
