#pragma once

#include "explain/diagnose.h"

#include <jansson.h>

/* Beside the explanation of a launch. */
void diagnoses_write(FILE *out, const Diagnoses *diagnoses);
json_t *diagnoses_to_json(const Diagnoses *diagnoses);

/* In place of one, with the same keys. `gpu` may be NULL. */
void diagnoses_write_answer(FILE *out, const Diagnoses *diagnoses, const Setup *gpu);
json_t *diagnoses_answer_to_json(const Diagnoses *diagnoses);
