import cv2
import numpy as np

net = cv2.dnn.readNetFromCaffe("detector.prototxt", "detector.caffemodel")
image = cv2.imread("photo.png")
height, width = image.shape[:2]
net.setInput(cv2.dnn.blobFromImage(cv2.resize(image, (300, 300)), 1.0, (300, 300), (104.0, 177.0, 123.0)))
detections = net.forward()

results = [detections]
for i in range(detections.shape[2]):
    if detections[0, 0, i, 2] > 0.5:
        results.append(detections[0, 0, i, 3:7] * np.array([width, height, width, height]))
