/* What explain prints. docs/explain.md describes the JSON. */
#pragma once

#include "explain/diagnose.h"
#include "judge/explanation.h"

/* The answer for a launch that was judged, and the messages that go with it. */
void explanation_write_text(FILE *out, const Explanation *explanation);
void diagnoses_write(FILE *out, const Diagnoses *diagnoses);
json_t *explanation_to_json(const Explanation *explanation, const Diagnoses *diagnoses);

/* The answer where no launch was judged, with the same JSON keys. `gpu` may be NULL. */
void diagnoses_write_answer(FILE *out, const Diagnoses *diagnoses, const Setup *gpu);
json_t *diagnoses_answer_to_json(const Diagnoses *diagnoses);
