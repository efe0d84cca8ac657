"""netc.dnn's functions against OpenCV 4's."""

import platform

import cv2
import numpy as np
import pytest
from seeded_nets import noise, picture

from netc import dnn


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_blobs_are_opencvs(dtype):
    random = np.random.default_rng(0)
    for _ in range(300):
        channels = [(), (1,), (3,), (3,), (4,)][random.integers(5)]
        images = [random.integers(0, 256, (*random.integers(1, 90, 2), *channels)).astype(dtype) for _ in range(2)]
        size = tuple(random.integers(1, 90, 2).tolist()) if random.random() < 0.8 else None
        arguments = (random.uniform(0.1, 2), size, tuple(random.uniform(0, 128, 3)), *(random.random(2) < 0.5).tolist())
        got, expected = dnn.blobFromImages(images, *arguments), cv2.dnn.blobFromImages(images, *arguments)
        assert got.shape == expected.shape
        # On other processors OpenCV rounds resized bytes in other ways.
        step = 1 if dtype == np.uint8 and platform.machine() != "x86_64" else 0
        assert np.abs(got - expected).max() < (step + 0.01) * arguments[0]


@pytest.mark.parametrize(
    "view",
    [np.s_[5:40, 7:30], np.s_[::-1], np.s_[:, ::-1], np.s_[..., ::-1], np.s_[::2, ::3], np.s_[..., 1], np.s_[3:4]],
)
def test_any_view_gives_what_its_copy_does(view):
    image = picture(50, 60)[view]
    np.testing.assert_array_equal(dnn.blobFromImage(image, 1, (32, 24)), dnn.blobFromImage(image.copy(), 1, (32, 24)))


@pytest.mark.parametrize(
    "keywords",
    [{}, {"mean": 127.5}, {"mean": [1, 2, 3], "swapRB": True}, {"size": (0, 0)}, {"ddepth": cv2.CV_8U, "swapRB": 1}],
)
def test_the_short_forms_mean_what_they_do_in_opencv(keywords):
    image = picture(9, 7)
    expected = cv2.dnn.blobFromImage(image, **keywords)
    np.testing.assert_array_equal(dnn.blobFromImage(image, **keywords), expected, strict=True)


def test_a_umat_is_an_image():
    image = picture(9, 7)
    np.testing.assert_array_equal(dnn.blobFromImage(cv2.UMat(image)), dnn.blobFromImage(image))


def test_bad_images_are_refused():
    image = picture(9, 7)
    for words, mistake in {
        "None, which cv2.imread": lambda: dnn.blobFromImage(None),
        r"\(0, 7, 3\)": lambda: dnn.blobFromImage(image[:0]),
        r"\(9, 7, 2\)": lambda: dnn.blobFromImage(image[..., :2]),
        "no pixels": lambda: dnn.blobFromImage(image, size=(-1, 4)),
        "no images": lambda: dnn.blobFromImages([]),
        "image 1 has 1 channels": lambda: dnn.blobFromImages([image, image[..., 0]]),
        "ddepth": lambda: dnn.blobFromImage(image, 2, ddepth=cv2.CV_8U),
    }.items():
        with pytest.raises(dnn.error, match=words):
            mistake()


@pytest.mark.parametrize("channels", [1, 3])
def test_images_from_a_blob_are_opencvs(channels):
    blob = noise(2, channels, 4, 5)
    np.testing.assert_array_equal(dnn.imagesFromBlob(blob), cv2.dnn.imagesFromBlob(blob), strict=True)


def test_suppression_is_opencvs():
    random = np.random.default_rng(0)
    for count in range(60):
        boxes, scores = random.integers(0, 20, (count, 4)).tolist(), random.random(count).round(1).tolist()
        arguments = (boxes, scores, 0.3, random.uniform(0.1, 0.9), random.choice([1, 0.9]), count % 3 * 10)
        np.testing.assert_array_equal(dnn.NMSBoxes(*arguments), cv2.dnn.NMSBoxes(*arguments), strict=True)
