/* Runs in the folder of the demo's model. It takes the version to expect, and a .netc file to write. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "netc/netc_c.h"

#define CHECK(condition) check(condition, #condition, __LINE__)
#define SUCCEEDS(call) CHECK(succeeds(call))

static void check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, text);
  exit(1);
}

static int succeeds(NetcError* error) {
  if (error != NULL) fprintf(stderr, "%s\n", error->message);
  return error == NULL;
}

static int fails(NetcError* error, NetcErrorKind kind, const char* words) {
  const int as_told = error != NULL && error->kind == kind && strstr(error->message, words) != NULL;
  if (!as_told) succeeds(error);
  netc_error_free(error);
  return as_told;
}

static size_t read_file(const char* path, void* room, size_t bytes) {
  FILE* file = fopen(path, "rb");
  CHECK(file != NULL);
  const size_t count = fread(room, 1, bytes, file);
  fclose(file);
  return count;
}

static void add_time(void* total, const char* name, const char* type, double ms) {
  if (strcmp(name, "conv2") == 0 && strcmp(type, "Convolution") == 0) *(double*)total += ms;
}

/* Frees the model, and then has its session read a 2, in a batch of two. */
static void check_reads_two(NetcModel* model, const char* device) {
  NetcSession* session = NULL;
  SUCCEEDS(netc_session_create(model, device, 0, &session));
  netc_model_free(model);
  CHECK(strstr(netc_session_device(session), device == NULL ? "cpu" : device) != NULL);

  float cells[128] = {0};
  float scores[21] = {0};
  CHECK(read_file("input.bin", cells + 64, 256) == 256);
  NetcInput input = {cells, {4, {2, 1, 8, 8}}};
  NetcOutput output = {scores, 21};
  NetcShape planned;
  SUCCEEDS(netc_session_prepare(session, &input.shape, 1, &planned, 1));
  CHECK(netc_element_count(&planned) == 20);
  SUCCEEDS(netc_session_run(session, &input, 1, &output, 1));
  CHECK(output.shape.rank == 2 && output.shape.sizes[0] == 2 && output.shape.sizes[1] == 10);
  CHECK(scores[12] > 0.9F && scores[2] < 0.9F && scores[20] == 0);
  double ms = 0;
  SUCCEEDS(netc_session_profile(session, &input, 1, 2, add_time, &ms));
  CHECK(ms > 0);

  CHECK(fails(netc_session_run(session, &input, 1, NULL, 0), NETC_ERROR_USAGE, "output_count"));
  CHECK(fails(netc_session_run(session, NULL, 1, &output, 1), NETC_ERROR_USAGE, "'inputs' is NULL"));
  output.capacity = 19;
  CHECK(fails(netc_session_run(session, &input, 1, &output, 1), NETC_ERROR_INPUT, "room for only 19"));
  input.shape.sizes[1] = 2;
  CHECK(fails(netc_session_run(session, &input, 1, &output, 1), NETC_ERROR_INPUT, "'data' as 2x2x8x8"));
  input.shape.rank = NETC_MAX_RANK + 1;
  CHECK(fails(netc_session_run(session, &input, 1, &output, 1), NETC_ERROR_USAGE, "33 axes"));
  netc_session_free(session);
}

static void check_ports(void) {
  const char* const blobs[] = {"pool", "fc", NULL};
  NetcModel* model = NULL;
  SUCCEEDS(netc_model_load("digits.prototxt", NULL, blobs, &model));
  size_t count = 0;
  const NetcPort* ports = netc_model_inputs(model, &count);
  CHECK(count == 1 && strcmp(ports[0].name, "data") == 0 && ports[0].needed && ports[0].shape.rank == 4);
  ports = netc_model_outputs(model, &count);
  CHECK(count == 2 && strcmp(ports[1].name, "fc") == 0 && netc_element_count(&ports[0].shape) == 512);

  NetcSession* session = NULL;
  CHECK(fails(netc_session_create(model, "abacus", 0, &session), NETC_ERROR_USAGE, "'abacus'"));
  netc_model_free(model);
  CHECK(fails(netc_model_load("absent.netc", NULL, NULL, &model), NETC_ERROR_FILE, "absent.netc"));
  CHECK(model == NULL);
  CHECK(fails(netc_session_create(model, NULL, 0, &session), NETC_ERROR_USAGE, "'model' is NULL"));
  netc_model_free(model);
  netc_session_free(session);
}

static void check_precisions(void) {
  NetcModel* model = NULL;
  NetcSession* session = NULL;
  SUCCEEDS(netc_model_load("digits.prototxt", NULL, NULL, &model));
  CHECK(fails(netc_session_create_with_precision(model, NULL, 0, "int8", &session), NETC_ERROR_USAGE, "'int8'"));
  CHECK(fails(netc_session_create_with_precision(model, "cpu", 0, "fp16", &session), NETC_ERROR_DEVICE,
              "use the precision \"fast\""));
  SUCCEEDS(netc_session_create(model, NULL, 0, &session));
  CHECK(strcmp(netc_session_precision(session), "fp32") == 0);
  netc_session_free(session);

  float cells[64];
  float scores[10];
  CHECK(read_file("input.bin", cells, sizeof(cells)) == sizeof(cells));
  const NetcInput input = {cells, {4, {1, 1, 8, 8}}};
  NetcOutput output = {scores, 10};
  SUCCEEDS(netc_session_create_with_precision(model, NULL, 0, "fast", &session));
  SUCCEEDS(netc_session_run(session, &input, 1, &output, 1));
  CHECK(scores[2] > 0.9F);
  netc_session_free(session);
  netc_model_free(model);
}

static void check_notes(void) {
  const char net[] =
      "input: 'x' input_shape { dim: 1 dim: 2 }"
      "layer { name: 'y' type: 'Scale' bottom: 'x' top: 'y' scale_param { filler { value: 2 } } }";
  NetcModel* model = NULL;
  SUCCEEDS(netc_model_from_memory(net, strlen(net), NULL, 0, NULL, &model));
  size_t count = 0;
  const char* const* notes = netc_model_notes(model, &count);
  CHECK(count == 1 && strstr(notes[0], "fillers") != NULL);
  netc_model_free(model);
}

static void keep_detection(void* kept, const NetcDetection* detection) { *(NetcDetection*)kept = *detection; }

/* The net's one box covers the middle half of its input. */
static void check_detection(void) {
  const char cfg[] =
      "[net]\nwidth=4\nheight=4\nchannels=1\n[avgpool]\n[conv]\nfilters=7\nactivation=linear\n"
      "[yolo]\nclasses=2\nanchors=2,2";
  const struct {
    int32_t header[5];
    float values[14];
  } weights = {{0, 2}, {0, 0, 0, 0, 9, -9, 9}};
  const uint8_t rgb[8 * 4 * 3] = {0};
  NetcModel* model = NULL;
  NetcSession* session = NULL;
  NetcDetection found = {0};
  SUCCEEDS(netc_model_from_memory(cfg, strlen(cfg), &weights, sizeof(weights), NULL, &model));
  SUCCEEDS(netc_session_create(model, NULL, 0, &session));
  SUCCEEDS(netc_session_detect_pixels(session, rgb, 8, 4, 0.5F, keep_detection, &found));
  CHECK(found.label == 1 && found.left == 2 && found.top == 1 && found.right == 6 && found.bottom == 3);
  found.score = 0;
  SUCCEEDS(netc_session_detect_file(session, "digit.png", 0.5F, keep_detection, &found));
  CHECK(found.score > 0.99F);
  CHECK(fails(netc_session_detect_file(session, "digit.png", 2, keep_detection, &found), NETC_ERROR_USAGE, "0 to 1"));
  netc_session_free(session);
  netc_model_free(model);
}

int main(int argc, char** argv) {
  static char first[1 << 16];
  static char second[1 << 16];
  CHECK(argc == 3);
  CHECK(strcmp(netc_version(), argv[1]) == 0);
  check_ports();
  check_precisions();
  check_notes();
  check_detection();

  NetcModel* model = NULL;
  SUCCEEDS(netc_model_load("digits.prototxt", "digits.caffemodel", NULL, &model));
  SUCCEEDS(netc_model_save(model, argv[2]));
  check_reads_two(model, NULL);
  SUCCEEDS(netc_model_from_memory(first, read_file(argv[2], first, sizeof(first)), NULL, 0, NULL, &model));
  check_reads_two(model, "reference");
  SUCCEEDS(netc_model_from_memory(first, read_file("digits.prototxt", first, sizeof(first)), second,
                                  read_file("digits.caffemodel", second, sizeof(second)), NULL, &model));
  check_reads_two(model, "cpu");
  return 0;
}
