#pragma once

#include "explain/explain.h"

#include <jansson.h>

void explanation_write_text(FILE *out, const Explanation *explanation);
json_t *explanation_to_json(const Explanation *explanation);

/* Only the limits broken, the fixes and the warnings. */
void explanation_write_reasons(FILE *out, const Explanation *explanation);
json_t *explanation_reasons_to_json(const Explanation *explanation);
