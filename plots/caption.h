/* What a plane shows, in words, from its cells alone. */
#pragma once

#include "plots/picture.h"

typedef struct {
    Phrase text;
    bool says_it_all; /* the plane is one colour, or has one straight edge */
} Caption;

Caption caption_of(const Picture *picture);
