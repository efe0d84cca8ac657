import pickle
from pathlib import Path

import numpy as np
import pytest

import netc

MODELS = Path(__file__).parents[2] / "models"
IMAGES = np.load(MODELS / "held_out_images.npy").reshape(-1, 1, 8, 8)


def test_the_report_is_that_of_the_smaller_model():
    model = netc.load(MODELS / "digits.prototxt")
    result = model.optimize(low_rank={"fc": 8}, fp16_weights=True, samples=[IMAGES[:100], {"data": IMAGES[100:]}])
    assert (result.before.multiply_adds, result.after.multiply_adds) == (309_248, 308_304)
    assert result.after.weight_bytes < result.before.weight_bytes / 2

    singular = np.linalg.svd(model.blobs()["fc"][0], compute_uv=False)
    missed = np.linalg.norm(singular[8:]) / np.linalg.norm(singular)
    assert result.layers == (("fc", "rank 8", pytest.approx(missed, rel=1e-3)),)

    before, after = (each.run(IMAGES)["prob"] for each in (model, pickle.loads(pickle.dumps(result.model))))
    (change,) = result.outputs
    assert change.largest == pytest.approx(np.abs(after - before).max(), rel=1e-3)
    assert change.relative == pytest.approx(np.linalg.norm(after - before) / np.linalg.norm(before), rel=1e-3)
    assert (change.predictions, change.same_predictions) == (360, np.sum(before.argmax(1) == after.argmax(1)))


def test_refusals_name_keywords():
    model = netc.load(MODELS / "digits.prototxt")
    with pytest.raises(netc.UsageError, match="low_rank, prune or fp16_weights=True"):
        model.optimize()
    with pytest.raises(netc.ModelError, match="prune names 'absent'"):
        model.optimize(prune={"absent": 0.5})
    with pytest.raises(netc.InputError, match="sample 0"):
        model.optimize(fp16_weights=True, samples=[np.ones(3)])
