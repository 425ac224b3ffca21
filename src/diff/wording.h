/* One device's differences, as sections of a document and as JSON. */
#pragma once

#include "diff/diff.h"
#include "report/document.h"

/* `suite` names the devices, for the test cases. Returns the JSON. */
json_t *diff_add_to_document(Document *document, const Diff *diff, bool strict, const char *suite);
