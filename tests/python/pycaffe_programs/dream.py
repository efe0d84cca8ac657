from pathlib import Path

import caffe
import numpy as np
from google.protobuf import text_format

definition = caffe.io.caffe_pb2.NetParameter()
text_format.Merge(Path("inception.prototxt").read_text(), definition)
definition.force_backward = True
Path("patched.prototxt").write_text(str(definition))
net = caffe.Classifier("patched.prototxt", "inception.caffemodel", mean=np.float32([104, 116, 122]))

source, target = net.blobs["data"], net.blobs["mixed"]
photo = 255 * caffe.io.load_image("photo.png").transpose(2, 0, 1) - net.transformer.mean["data"]
results = {}
for stride in (4, 2):
    octave = photo[:, ::stride, ::stride]
    source.reshape(1, *octave.shape)
    source.data[0] = octave
    energies = []
    for _ in range(4):
        net.forward(end="mixed")
        energies.append(np.square(target.data).sum() / 2)
        target.diff[:] = target.data
        net.backward(start="mixed")
        results.update({f"image{stride}": source.data.copy(), f"gradient{stride}": source.diff.copy()})
        source.data[:] += 1.5 / np.abs(source.diff[0]).mean() * source.diff[0]
    results[f"energies{stride}"] = energies
np.savez("dream", **results)
