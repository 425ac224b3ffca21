/* A verification in words. */
#pragma once

#include "report/document.h"
#include "verify/verify.h"

void datasheet_add_setup(Document *document, const Setup *setup, const char *heading);

/* Adds one device's findings and limits, and returns them as JSON too. */
json_t *datasheet_add_verification(Document *document, const Results *results,
                                   const Verification *verification);

/* The whole datasheet of one device: the verification, the other tables, and every plot. */
Document datasheet_make(const Results *results);
