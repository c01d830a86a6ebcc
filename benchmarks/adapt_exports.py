"""Whether exported files, in plain torch and ONNX Runtime, give each frame the label that the block gives it."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from gnuradio import amr
from gnuradio.amr.cli.main import main as gr_amr
from gnuradio.amr.training.readers import read_dataset

BATCH = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a shipped model's name, or a model file")
    parser.add_argument("data", type=Path, help="a dataset of frames that suit it, from `gr_amr generate`")
    options = parser.parse_args()
    frames = read_dataset(options.data).frames.astype(np.float32)
    verdicts = amr.hybrid_classifier(model=options.model).classifier.classify(frames)
    expected, batches = (
        np.array([verdict["label"] for verdict in verdicts]),
        np.split(frames, range(1, len(frames), BATCH)),
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in ("model.pt", "model.onnx"):
            gr_amr(["export", options.model, "-o", f"{folder}/{name}"])
        module, session = torch.jit.load(f"{folder}/model.pt"), onnxruntime.InferenceSession(f"{folder}/model.onnx")
    engines = {
        "torch": (module.labels, [module(torch.from_numpy(batch)).numpy() for batch in batches]),
        "ONNX Runtime": (
            json.loads(session.get_modelmeta().custom_metadata_map["labels"]),
            [session.run(None, {"frames": batch})[0] for batch in batches],
        ),
    }
    print(f"{len(frames)} frames, {np.sum(expected == 'unknown')} of them unknown")
    for engine, (labels, scores) in engines.items():
        print(f"{engine}: {np.sum(np.array(labels)[np.concatenate(scores).argmax(axis=1)] != expected)} labels differ")


if __name__ == "__main__":
    main()
