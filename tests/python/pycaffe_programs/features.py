import caffe
import numpy as np

net = caffe.Net("classifier.prototxt", "classifier.caffemodel", caffe.TEST)
images = np.load("images.npy")

one_by_one = []
for image in images:
    net.blobs["data"].data[0] = image
    net.forward()
    one_by_one.append(net.blobs["fc6"].data[0].copy())
pooled = net.blobs["pool1"].data.copy()
unrectified = net.forward(end="fc6")["fc6"].copy()

net.blobs["data"].reshape(2, 3, 67, 67)
net.reshape()
shapes = [blob.data.shape[:2] for blob in net.blobs.values()]
batched = net.forward_all(data=images, blobs=["fc6"])
np.savez("features", one_by_one=one_by_one, pooled=pooled, unrectified=unrectified, shapes=shapes, **batched)
