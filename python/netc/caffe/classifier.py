"""pycaffe's Classifier."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats
from .._files import Path
from . import io
from .pycaffe import Net


class Classifier(Net):
    """A net that takes images. It resizes them to `image_dims`, and crops its input from that."""

    def __init__(
        self,
        model_file: Path,
        pretrained_file: Path,
        image_dims: Sequence[int] | None = None,
        mean: ArrayLike | None = None,
        input_scale: float | None = None,
        raw_scale: float | None = None,
        channel_swap: Sequence[int] | None = None,
    ) -> None:
        super().__init__(model_file, weights=pretrained_file)
        name = self.inputs[0]
        shape = self.blobs[name].shape
        self.crop_dims = np.array(shape[2:])
        self.image_dims = self.crop_dims if image_dims is None or not len(image_dims) else image_dims
        self.transformer = io.Transformer({name: shape})
        self.transformer.set_transpose(name, (2, 0, 1))
        if channel_swap is not None:
            self.transformer.set_channel_swap(name, channel_swap)
        if raw_scale is not None:
            self.transformer.set_raw_scale(name, raw_scale)
        if mean is not None:
            self.transformer.set_mean(name, mean)
        if input_scale is not None:
            self.transformer.set_input_scale(name, input_scale)

    def predict(self, inputs: Sequence[ArrayLike], oversample: bool = True) -> Floats:
        """The first output for each H x W x K image: the mean over ten crops, or that of its centre."""
        name = self.inputs[0]
        crops = io.oversample([io.resize_image(image, list(self.image_dims)) for image in inputs], list(self.crop_dims))
        items = [self.transformer.preprocess(name, crop) for crop in (crops if oversample else crops[4::10])]
        scores = self.forward_all(None, **{name: np.array(items)})[self.outputs[0]]
        return np.asarray(scores.reshape(len(inputs), 10, -1).mean(axis=1)) if oversample else scores
