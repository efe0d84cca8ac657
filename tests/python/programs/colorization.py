import cv2
import numpy as np

net = cv2.dnn.readNetFromCaffe("colorizer.prototxt", "colorizer.caffemodel")
centres = np.load("centres.npy").transpose().reshape(2, 313, 1, 1)
net.getLayer(net.getLayerId("class8_ab")).blobs = [centres.astype(np.float32)]
net.getLayer(net.getLayerId("conv8_313_rh")).blobs = [np.full([1, 313], 2.606, np.float32)]

lab = cv2.cvtColor(cv2.imread("photo.png").astype(np.float32) / 255, cv2.COLOR_BGR2LAB)
lightness = cv2.resize(lab, (56, 56))[:, :, 0] - 50
net.setInput(cv2.dnn.blobFromImage(lightness))
colors = cv2.resize(net.forward()[0].transpose(1, 2, 0), lab.shape[1::-1])
results = [colors, np.concatenate([lab[:, :, :1], colors], axis=2)]
