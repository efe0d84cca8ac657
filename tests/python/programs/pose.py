import cv2
import numpy as np

net = cv2.dnn.readNetFromCaffe("pose.prototxt", "pose.caffemodel")
frame = cv2.imread("photo.png")
results = []
for height in (96, 61, 96):
    width = height * frame.shape[1] // frame.shape[0]
    net.setInput(cv2.dnn.blobFromImage(frame, 1 / 255, (width, height), (0, 0, 0), swapRB=False, crop=False))
    maps = net.forward()
    results += [maps, np.array([cv2.minMaxLoc(maps[0, part])[3] for part in range(6)])]
    ticks, _ = net.getPerfProfile()
    assert ticks / cv2.getTickFrequency() > 0
