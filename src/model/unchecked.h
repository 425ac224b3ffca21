/* What a verdict on one launch had to take on trust. */
#pragma once

#include "base/json.h"
#include "launch/axis.h"
#include "model/model.h"

enum {
    UNCHECKED_LIMIT = 16
};

typedef struct {
    const char *flags[UNCHECKED_LIMIT]; /* the ones that would settle it, without their dashes */
    size_t count;
} Unchecked;

/* `given` are the fields that count as known even at their smallest value. */
Unchecked unchecked_find(const Model *model, const Launch *launch, FieldSet given);

void unchecked_merge(Unchecked *all, const Unchecked *more);

/* "--grid, --sms". */
Phrase unchecked_text(const Unchecked *unchecked);
json_t *unchecked_to_json(const Unchecked *unchecked);
