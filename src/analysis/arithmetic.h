#pragma once

#include "model/rules.h"

/* Why a rule is broken, in a few plain lines with the rounding shown. The caller frees the text. */
char *arithmetic_text(const Model *model, const Launch *launch, const Violation *violation);
