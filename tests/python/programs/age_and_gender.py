import cv2

MEAN = (78.4, 87.8, 114.9)

cv2.setNumThreads(2)
nets = [cv2.dnn.readNet("age.caffemodel", "age.prototxt"), cv2.dnn.readNet("gender.prototxt", "gender.caffemodel")]
for net in nets:
    net.setPreferableBackend(cv2.dnn.DNN_BACKEND_OPENCV)
    net.setPreferableTarget(cv2.dnn.DNN_TARGET_CPU)

frame = cv2.imread("photo.png")
faces = [frame[10:150, 20:131], frame[100:140, 200:260]]
results = []
for face in faces:
    blob = cv2.dnn.blobFromImage(face, 1.0, (67, 67), MEAN, swapRB=False)
    for net in nets:
        net.setInput(blob)
        results.append(net.forward()[0])

nets[0].setInput(cv2.dnn.blobFromImages(faces, size=(67, 67), mean=MEAN, swapRB=True, crop=True), "data")
results.append(nets[0].forward("prob"))
