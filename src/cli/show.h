/* Results and pictures, sent where the flags say. */
#pragma once

#include "cli/measure.h"
#include "plots/picture.h"

/* As ASCII, CSV or JSON. */
void show_results(FILE *out, const Results *results, const Options *options);

/* Prints each device's results, releases them, and gives the exit code for all of it. */
Status show_measurements(Measurements *measurements, const Options *options);

/* Writes pictures in the chosen picture format: one to a file or stdout, several to a folder. */
bool show_pictures(const Pictures *pictures, const Options *options, Error *error);

/* Sends a finished document to the -o file, or else to stdout. */
bool show_document(Bytes document, const Options *options, Error *error);

/* The ASCII style for where the output is going: a file gets no colour. */
AsciiStyle show_style(const Options *options, FILE *out);

/* Refuses an -o that names one of the command's own input files. */
bool show_spares_inputs(const Options *options, Error *error);
