/* What watch tells programs. docs/watch.md describes the fields. */
#pragma once

#include "watch/callers.h"
#include "watch/journal.h"

#include <jansson.h>

json_t *watch_incident_to_json(const Incident *incident, size_t number, const Callers *callers);
json_t *watch_summary_to_json(const Journal *journal);
