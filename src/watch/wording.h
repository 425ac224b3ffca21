/* What watch tells people, and programs. docs/watch.md describes the JSON. */
#pragma once

#include "watch/callers.h"
#include "watch/journal.h"

#include <jansson.h>

void watch_write_incident(FILE *out, const Incident *incident, AddressBook *book);
void watch_write_summary(FILE *out, const Journal *journal);

/* Its kernel's name, short enough for a line. The caller frees it. */
char *watch_kernel_text(const Event *event);

json_t *watch_incident_to_json(const Incident *incident, size_t number, AddressBook *book);
json_t *watch_summary_to_json(const Journal *journal);
