/* What watch tells people. */
#pragma once

#include "watch/callers.h"
#include "watch/journal.h"

void watch_write_incident(FILE *out, const Incident *incident, size_t number,
                          const Callers *callers);
void watch_write_summary(FILE *out, const Journal *journal);
