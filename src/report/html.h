#pragma once

#include "report/document.h"

/* One page that needs no other file. Its pictures are drawn by gnuplot. */
bool html_write(FILE *out, const Document *document, Error *error);
