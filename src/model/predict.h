/* The rules' answers about one launch, and the model as a back end. */
#pragma once

#include "launch/backend.h"
#include "model/rules.h"

Cell model_predict(const Model *model, const Launch *launch);

/* The violation that a prediction rests on. False if the launch is predicted to work. */
bool model_first_violation(const Model *model, const Launch *launch, Violation *violation);

/* The launch that asks the least of this kernel. If that fails, every launch of it does. */
Launch model_easiest_launch(const Model *model, const KernelNeeds *needs);

/* Names the cause of a measured rejection: CAUSE_UNEXPLAINED if no rule is broken. */
Cause model_name_cause(const Model *model, const Launch *launch, Cell rejected);

/* Whether the rules leave room for a measured pass or rejection. */
bool model_allows(const Model *model, const Launch *launch, Cell measured);

/* Predicts for this set-up, and labels the results as predicted. */
Backend *model_backend_open(const Setup *setup);
