import cv2
import numpy as np
from face_library import BACKENDS, Finder

assert Finder("absent.caffemodel").net is None
finder = Finder("detector.caffemodel")
net = finder.net
results = [finder.scores(cv2.imread("photo.png")), np.array(BACKENDS)]
