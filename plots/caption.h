/* What a plane shows, in words. A caption is true of every cell. */
#pragma once

#include "plots/picture.h"

typedef struct {
    Phrase text;
    bool says_it_all; /* the plane is one colour or has one straight edge, so it needs no plot */
} Caption;

Caption caption_of(const Picture *picture);
