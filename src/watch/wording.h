/* What watch reports, as text and as JSON. docs/watch.md describes the JSON. */
#pragma once

#include "watch/callers.h"
#include "watch/incident.h"

void watch_write_incident(FILE *out, const Incident *incident, AddressCache *cache);
void watch_write_summary(FILE *out, const IncidentList *list);

extern const char *const action_names[ACTION_COUNT];
json_t *watch_incident_to_json(const Incident *incident, AddressCache *cache);
json_t *watch_summary_to_json(const IncidentList *list);
