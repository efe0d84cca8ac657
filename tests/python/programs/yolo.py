import cv2

net = cv2.dnn.readNet("net.weights", "net.cfg")
model = cv2.dnn_DetectionModel(net)
model.setInputParams(size=(416, 416), scale=1 / 255, swapRB=True)
classes, scores, boxes = model.detect(cv2.imread("photo.png"), 0.65, 0.4)
assert len(classes) > 2
results = [classes, scores, boxes]
