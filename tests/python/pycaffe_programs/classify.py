from pathlib import Path

import caffe
import numpy as np

stored = caffe.proto.caffe_pb2.BlobProto()
stored.ParseFromString(Path("mean.binaryproto").read_bytes())
mean = caffe.io.blobproto_to_array(stored)[0].mean(1).mean(1)

net = caffe.Net("classifier.prototxt", caffe.TEST, weights="classifier.caffemodel")
transformer = caffe.io.Transformer({"data": net.blobs["data"].data.shape})
transformer.set_transpose("data", (2, 0, 1))
transformer.set_mean("data", mean)
transformer.set_raw_scale("data", 255)
transformer.set_channel_swap("data", (2, 1, 0))

image = caffe.io.load_image("photo.png")
net.blobs["data"].data[...] = transformer.preprocess("data", image[:67, :67])
corner = net.forward()["prob"]

classifier = caffe.Classifier(
    "classifier.prototxt", "classifier.caffemodel", (80, 80), mean, raw_scale=255, channel_swap=(2, 1, 0)
)
centre = classifier.predict([image, image[::-1]], oversample=False)
restored = transformer.deprocess("data", net.blobs["data"].data)
np.savez("classify", corner=corner, centre=centre, crops=classifier.predict([image]), restored=restored)
