from pathlib import Path

import caffe
from caffe.proto import caffe_pb2
from google.protobuf import text_format

definition = text_format.Merge(Path("classifier.prototxt").read_text(), caffe_pb2.NetParameter())
for layer in definition.layer:
    if layer.type == "InnerProduct":
        layer.convolution_param.num_output = layer.inner_product_param.num_output
        layer.convolution_param.kernel_size.append(4 if layer.name == "fc6" else 1)
        layer.ClearField("inner_product_param")
        layer.name, layer.type = layer.name + "-conv", "Convolution"
Path("sliding.prototxt").write_text(str(definition))

net = caffe.Net("classifier.prototxt", "classifier.caffemodel", caffe.TEST)
sliding = caffe.Net("sliding.prototxt", "classifier.caffemodel", caffe.TEST)
for name in ("fc6", "fc7"):
    assert type(net.params[name]) is caffe._caffe.BlobVec
    weights, bias = (blob.data for blob in sliding.params[name + "-conv"])
    weights.flat = net.params[name][0].data.flat
    bias[...] = net.params[name][1].data
sliding.save("sliding.caffemodel")
