/* A verification in words. */
#pragma once

#include "report/document.h"

/* Adds one device's set-up, findings and limits, and returns them as JSON too. */
json_t *datasheet_add_verification(Document *document, const Results *results);

/* The whole datasheet of one device: the verification, the other tables, and every plot. */
Document datasheet_make(const Results *results);
