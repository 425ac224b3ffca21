/* One device's differences, as sections of a document and as JSON. */
#pragma once

#include "analysis/diff.h"
#include "plots/document.h"

/* `suite` names the devices, for the test cases. Returns the JSON. */
json_t *change_words_add(Document *document, const Diff *diff, bool strict, const char *suite);
