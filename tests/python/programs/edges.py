import cv2


class CentreCrop:
    def __init__(self, params, blobs):
        self.rows = self.columns = None

    def getMemoryShapes(self, inputs):  # noqa: N802
        (items, channels, height, width), (_, _, rows, columns) = inputs
        self.rows = slice((height - rows) // 2, (height - rows) // 2 + rows)
        self.columns = slice((width - columns) // 2, (width - columns) // 2 + columns)
        return [[items, channels, rows, columns]]

    def forward(self, inputs):
        return [inputs[0][:, :, self.rows, self.columns]]


net = cv2.dnn.readNet("edges.prototxt", "edges.caffemodel")
cv2.dnn_registerLayer("Crop", CentreCrop)
results = []
try:
    for size in ((48, 40), (31, 33), (48, 40)):
        net.setInput(cv2.dnn.blobFromImage(cv2.imread("photo.png"), size=size, mean=(104, 117, 123)))
        results.append(net.forward()[0, 0])
finally:
    cv2.dnn_unregisterLayer("Crop")
