/* What differs in the set-up of two runs. UUIDs, dates and free memory are not part of it. */
#pragma once

#include "diff/change.h"

#define MEMORY_ALLOWANCE_BYTES (64 * MIB)

typedef struct {
    Phrase what;
    Phrase older, newer;
    bool is_of_driver; /* one update changes several of these */
    bool is_variable;  /* of the environment */
} SetupChange;

typedef struct {
    SetupChange *list;
    size_t count;
} SetupChanges;

/* The caller frees the list. */
SetupChanges setup_diff(const Setup *older, const Setup *newer);

bool setups_agree(const Setup *a, const Setup *b);

/* Negative if the newer GPU has fewer SMs or less memory, positive if more. It is 0 for GPUs of
 * different names. Memory may differ by 64 MiB on one GPU, or on two with the same VBIOS and
 * drivers, and else by the 1% by which drivers differ in what they keep back. */
int setup_compare_sms(const Setup *older, const Setup *newer);
int setup_compare_memory(const Setup *older, const Setup *newer);

/* What the evidence points at, in a sentence; empty if behaviour did not change. */
Phrase setup_diff_suspect(const Diff *diff);
