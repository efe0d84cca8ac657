"""It imports OpenCV by itself."""

import cv2.dnn
from cv2.dnn import DNN_BACKEND_HALIDE, blobFromImage, readNetFromCaffe

BACKENDS = (cv2.dnn.DNN_BACKEND_DEFAULT, DNN_BACKEND_HALIDE)


class Finder:
    def __init__(self, weights):
        try:
            self.net = readNetFromCaffe("detector.prototxt", weights)
        except cv2.error:
            self.net = None

    def scores(self, image):
        assert isinstance(self.net, cv2.dnn_Net)
        self.net.setInput(blobFromImage(image, size=(300, 300), mean=(104, 177, 123)))
        return self.net.forward()[0, 0, :, 2]
