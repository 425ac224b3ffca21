#pragma once

#include "report/document.h"

/* A failure is <failure>, something that could not be measured <error>, and the rest pass or skip.
 */
void junit_write(FILE *out, const Document *document);
