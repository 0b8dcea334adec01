"""Times yoyodyne's pointer-generator LSTM. `speed` runs this file with the Python of yoyodyne's own venv.

It reads a JSON job on standard input, and prints one JSON result. The loop is plain PyTorch, so the time has
none of Lightning's overhead, and the checks of accuracy are not counted.
"""

import json
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import lightning
import torch
from yoyodyne import data, models
from yoyodyne.models import modules

_CHECK_EVERY = 10  # steps
_PREDICTION_BATCH = 500


def main() -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.tsv")
        path.write_text("".join(f"{stem}\t{output}\n" for stem, output in job["train"]), encoding="utf-8")
        corpus = data.DataModule(model_dir=folder, train=str(path))
        batches = corpus.train_dataloader()
        batches = torch.utils.data.DataLoader(batches.dataset, corpus.batch_size, True, collate_fn=batches.collate_fn)
        mapper = data.Mapper(corpus.index)
        model = models.PointerGeneratorLSTMModel(
            source_encoder=modules.LSTMEncoder(embedding_size=64, hidden_size=128),
            embedding_size=64,
            decoder_hidden_size=128,
            max_target_length=2 + max(len(output) for _, output in job["train"]),
            vocab_size=corpus.index.vocab_size,
            target_vocab_size=corpus.index.target_vocab_size,
        )

        model.trainer = lightning.Trainer(logger=False, enable_checkpointing=False)  # the model asks it for the stage

        @torch.no_grad()
        def predict(stems: list[str]) -> list[str]:
            model.eval()
            outputs = []
            for first in range(0, len(stems), _PREDICTION_BATCH):
                sources = [mapper.encode_source(stem) for stem in stems[first : first + _PREDICTION_BATCH]]
                written = model.predict_step(data.Batch(data.PaddedTensor(sources)), 0)
                outputs += ["".join(mapper.decode_target(row)) for row in written]
            return outputs

        optimizer = torch.optim.Adam(model.parameters(), job["rate"])
        stems, wanted = map(list, zip(*job["test"], strict=True))
        seconds, accuracy, steps, best = 0.0, 0.0, 0, (0.0, 0.0)
        while accuracy < job["target"] and seconds < job["most_seconds"]:
            started = time.process_time()
            for batch in batches:
                optimizer.zero_grad()
                model.train().loss_func(model(batch), batch.target.tensor).backward()
                optimizer.step()
                steps += 1
                if steps % _CHECK_EVERY == 0:
                    seconds += time.process_time() - started
                    accuracy = sum(map(str.__eq__, predict(stems), wanted)) / len(stems)
                    best = max(best, (accuracy, -seconds))  # with the time at which it was first reached
                    started = time.process_time()
                    if accuracy >= job["target"]:
                        break
            seconds += time.process_time() - started
        started = time.process_time()
        predict(job["stems"])
        rate = len(job["stems"]) / (time.process_time() - started)
    print(
        json.dumps(
            {"seconds": -best[1] or seconds, "accuracy": best[0], "words_a_second": rate, "peer": version("yoyodyne")}
        )
    )


if __name__ == "__main__":
    main()
