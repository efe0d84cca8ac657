import caffe
import cv2
import numpy as np

caffe.set_mode_cpu()
proposer = caffe.Net("pnet.prototxt", "pnet.caffemodel", caffe.TEST)
refiner = caffe.Net("rnet.prototxt", "rnet.caffemodel", caffe.TEST)
image = (cv2.imread("photo.png") - 127.5) / 128

results, crops, side = {}, [], 60
while side >= 12:
    level = cv2.resize(image, (side, side + 3)).swapaxes(0, 2)
    proposer.blobs["data"].reshape(1, *level.shape)
    proposer.blobs["data"].data[...] = level
    out = proposer.forward()
    results.update({f"level{side}": level, f"faces{side}": out["prob1"].copy(), f"boxes{side}": out["conv4-2"].copy()})
    x, y = np.unravel_index(out["prob1"][0, 1].argmax(), out["prob1"].shape[2:])
    crops.append(cv2.resize(image[y : y + 30, x : x + 30], (24, 24)).swapaxes(0, 2))
    side = int(0.709 * side)

refiner.blobs["data"].reshape(len(crops), 3, 24, 24)
refiner.blobs["data"].data[...] = crops
np.savez("mtcnn", crops=crops, scores=refiner.forward()["prob1"], **results)
