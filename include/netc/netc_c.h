/* The C API of libnetc.so. It needs C99. Any number of threads may use a model or a session at once. */
#ifndef NETC_C_H
#define NETC_C_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#include "netc/api.h"

#ifdef __cplusplus
extern "C" {
#endif

#define NETC_MAX_RANK 32

/* What the user has to change. */
typedef enum NetcErrorKind {
  NETC_ERROR_FILE,
  NETC_ERROR_MODEL,
  NETC_ERROR_INPUT,
  NETC_ERROR_DEVICE, /* Also for want of memory. */
  NETC_ERROR_USAGE
} NetcErrorKind;

/* A function that can fail returns NULL if it did not, and otherwise one of these, for netc_error_free. */
typedef struct NetcError {
  NetcErrorKind kind;
  const char* message;
} NetcError;

typedef struct NetcModel NetcModel;
typedef struct NetcSession NetcSession;

/* Outermost axis first. */
typedef struct NetcShape {
  size_t rank;
  int64_t sizes[NETC_MAX_RANK];
} NetcShape;

/* An input or an output of a model, at the sizes that it declares. */
typedef struct NetcPort {
  const char* name;
  NetcShape shape;
  int needed; /* 0 for an input that no output depends on. Its values may be NULL. */
} NetcPort;

/* Values are float32, in row-major order. */
typedef struct NetcInput {
  const float* values;
  NetcShape shape;
} NetcInput;

typedef struct NetcOutput {
  float* values;
  size_t capacity; /* In values. */
  NetcShape shape; /* A run sets it. */
} NetcOutput;

/* In the picture's pixels. `name` is empty without labels. */
typedef struct NetcDetection {
  int64_t label;
  const char* name;
  float score;
  float left, top, right, bottom;
} NetcDetection;

typedef void (*NetcDetectionCallback)(void* context, const NetcDetection* detection);
typedef void (*NetcLayerCallback)(void* context, const char* name, const char* type, double ms);

NETC_API const char* netc_version(void);
NETC_API size_t netc_element_count(const NetcShape* shape);

/* `file` is a .netc file, a prototxt or a caffemodel. `caffemodel` goes with a prototxt, and may be NULL.
   `outputs` is NULL for the net's own, or else blob names with NULL after the last. */
NETC_API NetcError* netc_model_load(const char* file, const char* caffemodel, const char* const* outputs,
                                    NetcModel** model);
/* The same from the files' contents, of which it takes a copy. */
NETC_API NetcError* netc_model_from_memory(const void* file, size_t file_bytes, const void* caffemodel,
                                           size_t caffemodel_bytes, const char* const* outputs, NetcModel** model);
/* Writes a .netc file. */
NETC_API NetcError* netc_model_save(const NetcModel* model, const char* path);
/* These arrays live as long as the model. `count` may be NULL. */
NETC_API const NetcPort* netc_model_inputs(const NetcModel* model, size_t* count);
NETC_API const NetcPort* netc_model_outputs(const NetcModel* model, size_t* count);
/* Remarks for the user, such as which layers have no weights but their fillers'. The same holds for them. */
NETC_API const char* const* netc_model_notes(const NetcModel* model, size_t* count);

/* `device` is "cpu" (or NULL), "gpu[:N]", "opencl[:N]" or "reference". With 0 threads, it takes the physical cores.
   The model may be freed before the session. */
NETC_API NetcError* netc_session_create(const NetcModel* model, const char* device, int threads, NetcSession** session);
/* The same with a `precision`: "fp32" (or NULL), "fast" for the device's quickest 16 bits or, on OpenCL, "fp16". */
NETC_API NetcError* netc_session_create_with_precision(const NetcModel* model, const char* device, int threads,
                                                       const char* precision, NetcSession** session);
/* For people. It lives as long as the session. */
NETC_API const char* netc_session_device(const NetcSession* session);
/* The one in effect: "fast" becomes "fp16" on OpenCL, and "fp32" on a device that has nothing quicker. */
NETC_API const char* netc_session_precision(const NetcSession* session);
/* Plans for the inputs' shapes, and gives the outputs': for detections, the most that there can be. */
NETC_API NetcError* netc_session_prepare(const NetcSession* session, const NetcShape* inputs, size_t input_count,
                                         NetcShape* outputs, size_t output_count);
/* Both arrays are in the model's order. */
NETC_API NetcError* netc_session_run(const NetcSession* session, const NetcInput* inputs, size_t input_count,
                                     NetcOutput* outputs, size_t output_count);
/* Runs so many times, and then calls `take` with each layer's time. Its strings live until it returns. */
NETC_API NetcError* netc_session_profile(const NetcSession* session, const NetcInput* inputs, size_t input_count,
                                         int runs, NetcLayerCallback take, void* context);
/* Runs a detector on a JPEG or PNG file, and calls `take` with each box that reaches the threshold, the best first.
   The detection lives until it returns. */
NETC_API NetcError* netc_session_detect_file(const NetcSession* session, const char* path, float threshold,
                                             NetcDetectionCallback take, void* context);
/* The same for rows of red, green and blue bytes, without gaps. */
NETC_API NetcError* netc_session_detect_pixels(const NetcSession* session, const uint8_t* rgb, int64_t width,
                                               int64_t height, float threshold, NetcDetectionCallback take,
                                               void* context);

/* Each of these takes NULL too. */
NETC_API void netc_error_free(NetcError* error);
NETC_API void netc_model_free(NetcModel* model);
NETC_API void netc_session_free(NetcSession* session);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
