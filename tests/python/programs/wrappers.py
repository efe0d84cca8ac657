import cv2
import numpy as np

frame = cv2.imread("photo.png")
net = cv2.dnn.readNet("pose.prototxt", "pose.caffemodel")
results = []

segmenter = cv2.dnn_SegmentationModel(net)
segmenter.setInputParams(1 / 255, (48, 40), (127, 127, 127))
results.append(segmenter.segment(frame))

poser = cv2.dnn.KeypointsModel("pose.caffemodel", "pose.prototxt")
poser.setInputSize((96, 72)).setInputScale(1 / 255).setInputSwapRB(True)
results += [poser.estimate(frame), poser.estimate(frame, thresh=2)]

results += cv2.dnn.DetectionModel("detector.caffemodel", "detector.prototxt").detect(frame, confThreshold=0.6)
results.append(np.array(cv2.dnn_ClassificationModel("age.prototxt", "age.caffemodel").classify(frame)))
