#pragma once

#include "api/model_options.h"
#include "caffe/import.h"
#include "format/netc_file.h"

// How the API's files and options reach the importer.
namespace netc {

// Gives a lone prototxt its caffemodel, if there is exactly one to take, and says which.
// Returns the doubt of its Pairing.
std::string find_weights(ModelFiles& files, const ModelOptions& options, const LoadHints& hints = {});

// How layers that nothing gives weights to are treated, when the weights' values matter.
caffe::WeightsMode weights_mode(const ModelOptions& options);

caffe::Files importer_files(const ModelFiles& files);

// Reads the files of `set_weights`.
caffe::Options importer_options(const ModelOptions& options, caffe::WeightsMode weights);

// With values for every weight. `doubt` is what find_weights gave.
caffe::Import import_with_weights(const ModelFiles& files, const ModelOptions& options, std::string_view doubt);

// Adds what `fallback_shapes` gives to `input_shapes`, and says whether any input's size changes by it.
bool add_fallback_shapes(const ModelFiles& files, ModelOptions& options, const LoadHints& hints);

// As Model::blobs, even of a net that does not load.
LayerBlobs read_blobs(const ModelFiles& files, const ModelOptions& options);

// With the weights' shapes alone.
caffe::Import import_outline(const ModelFiles& files, const ModelOptions& options);

// About the most bytes that importing, fusing and saving hold at once.
Index memory_to_convert(const ModelFiles& files, const ModelOptions& options);

// What a .netc file records when it is made from these. Reads them whole.
Provenance provenance_of(const ModelFiles& files, const ModelOptions& options);

}  // namespace netc
