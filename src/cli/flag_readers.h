/* The kinds of value that flags take. Each reader puts one in the options, or sets the error. */
#pragma once

#include "cli/options.h"

FlagReader flag_read_text, flag_read_switch;
FlagReader flag_read_count;    /* from `smallest` to `largest` */
FlagReader flag_read_percent;  /* the same, with or without its sign */
FlagReader flag_read_constant; /* sets an enum to `smallest` */
FlagReader flag_read_choice;   /* one of two `choices`, as an enum */
FlagReader flag_read_launch, flag_read_output, flag_read_format, flag_read_device,
    flag_read_symbols, flag_read_model, flag_read_from, flag_read_expectation, flag_read_quantity;

/* "ascii|json". */
Phrase flag_format_list(unsigned formats);
