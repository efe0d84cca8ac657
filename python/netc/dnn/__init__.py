"""OpenCV 4's dnn module for Caffe's and Darknet's nets, under its names. It does not need OpenCV."""

from .._errors import Error
from ._blobs import blobFromImage as blobFromImage, blobFromImages as blobFromImages, imagesFromBlob as imagesFromBlob
from ._boxes import NMSBoxes as NMSBoxes
from ._constants import *  # noqa: F403
from ._custom import registerLayer as registerLayer, unregisterLayer as unregisterLayer
from ._layers import Layer as Layer
from ._models import ClassificationModel as ClassificationModel, DetectionModel as DetectionModel, Model as Model
from ._net import Net as Net
from ._programs import setNumThreads as setNumThreads
from ._reading import readNet as readNet, readNetFromCaffe as readNetFromCaffe, readNetFromDarknet as readNetFromDarknet

error = Error
