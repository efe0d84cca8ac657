#pragma once

// Runs a model on files: one set of inputs, forward or backward too, a folder or list of images, or a video.
#include "jobs/annotate.h"
#include "jobs/backward_pass.h"
#include "jobs/folder_job.h"
#include "jobs/prepared_run.h"
#include "jobs/result_json.h"
#include "jobs/results_file.h"
#include "jobs/video.h"
