"""What training on single images gains, on RSICD, through the commands and the API.

WORK keeps the home, and with it the captions' vectors. Only the first `heads` in a new WORK has to read them.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image
from rasterio.transform import from_origin

from benchmarks.haystack import wasted
from benchmarks.wasted_views import VALIDATION_TEXTS
from tests.installation import Installation

SEEDS = ("--seeds", "3")
TERMS = [("--loss", "fixed"), ("--loss", "rising"), ("--loss", "falling"), ("--uncertainty",)]
SWAPPED = 0.2
UNLABELLED_INFRARED, CHECKED_INFRARED = 400, 200


class Bench:
    def __init__(self, data, work):
        self.data, self.work, self.site = data / "rsicd", work, Installation(work)
        self.images = json.loads((self.data / "captions.json").read_text())["images"]

    def project(self, name, images, *more_imagery):
        if not (done := self.work / f"{name}.json").exists():
            self.site.run("ingest", name, self.data / "images", "--vectors", self.data / "vectors.npz")
            for folder in more_imagery:
                self.site.run("ingest", name, folder)
            done.write_text(json.dumps({"images": images}))
            if images:
                self.site.run("import", name, done)
        return name

    def train(self, project, *options):
        """Returns the mean recall on the test split."""
        self.site.run("models", project, "--use", "0")
        foreseen, started = self.site.run("train", project, *options, "--dry-run").strip(), time.perf_counter()
        said = self.site.run("train", project, *options)
        print(f"{project} {' '.join(options)}: {time.perf_counter() - started:.0f} s. {foreseen}\n{said.strip()}")
        return self.test(project, said.split()[1])

    def test(self, project, number):
        found = json.loads(self.site.run("evaluate", project, "--model", number, "--json"))
        over_seeds = (found["over_seeds"] or {}).get("mean_recall", {"mean": found["mean_recall"]})
        shown = {name: found[name] for name in ("text_to_item", "item_to_text", "mean_recall")}
        print(f"  Test, model {number}: {shown}, over seeds {over_seeds}", flush=True)
        return over_seeds["mean"]


def heads(bench):
    bench.train(project := bench.project("rsicd", bench.images))
    bench.test(project, "0")


def published(bench):
    """The usual protocol counts all five captions of an image, though RSICD often repeats one. `evaluate` does not."""
    subprocess.run([sys.executable, "-m", "benchmarks.five_captions", bench.data], env=bench.site.env, check=True)


def terms(bench):
    for options in [(), *TERMS]:
        bench.train(bench.project("rsicd", bench.images), *SEEDS, *options)


def noise(bench):
    """Each swapped caption comes from another image of the training split."""
    dice, own = np.random.default_rng(0), [one for one in bench.images if one["split"] == "train"]

    def noisy(image):
        sentences = [dice.choice(own)["sentences"][0] if dice.random() < SWAPPED else one for one in image["sentences"]]
        return image | {"sentences": sentences} if image["split"] == "train" else image

    for options in [(), ("--uncertainty",)]:
        bench.train(bench.project("noisy", [noisy(image) for image in bench.images]), *SEEDS, *options)


def queries(bench):
    """Learns from the validation classes' labels, and then seeks the test's. The votes are simulated."""
    truth = [json.loads(line) for line in (bench.data / "truth.jsonl").read_text().splitlines()]
    classes = {row["file"].removeprefix("images/"): row["label"] for row in truth}
    rows = [f"{name}\t{VALIDATION_TEXTS[label]}\tyes" for name, label in classes.items() if label in VALIDATION_TEXTS]
    (labels := bench.work / "labels.tsv").write_text("\n".join(["file\tquery\tanswer", *rows]))

    for is_trained in (False, True):
        project = bench.project(f"queries-{time.time_ns()}", [])
        bench.site.run("import", project, labels)
        if is_trained:
            print(bench.site.run("train", project), bench.site.run("models", project, "--use", "1"), sep="")

        admin, counts = bench.site.client(project, "owner", "admin"), []
        bench.site.start()
        for label, text in json.loads((bench.data / "queries.json").read_text()).items():
            counts.append(wasted(admin, text, {name for name in classes if classes[name] == label}, project))
        bench.site.kill()
        print(f"{'Trained' if is_trained else 'Untrained'}: {sum(counts)} wasted views, {counts}", flush=True)


def infrared(bench):
    """All captions that are learned from are of visible images. The infrared is simulated."""
    by_split = {split: [one for one in bench.images if one["split"] == split] for split in ("train", "val", "test")}
    unlabelled, checked = by_split["train"][::10][:UNLABELLED_INFRARED], by_split["val"][::2][:CHECKED_INFRARED]
    (folder := bench.work / "infrared").mkdir(exist_ok=True)
    for number, image in enumerate([*unlabelled, *checked, *by_split["test"]]):
        write_false_colour(bench.data / "images" / image["filename"], folder / infrared_name(image), number)

    # The visible originals of those stay in the archive, with no caption.
    held = [*checked, *by_split["test"]]
    images = [*by_split["train"], *(image | {"filename": infrared_name(image)} for image in held)]
    for options in [(), ("--alignment",)]:
        bench.train(bench.project("infrared", images, folder), *SEEDS, *options)


def infrared_name(image):
    return f"infrared-{Path(image['filename']).stem}.tif"


def write_false_colour(source, path, number):
    """Near-infrared is made up from brightness and greenness, and is shown with red and green."""
    red, green, blue = np.asarray(Image.open(source).convert("RGB"), dtype=np.float32).transpose(2, 0, 1)
    near = np.clip(
        0.5 * (red + green) + 4 * np.maximum(green - (red + blue) / 2, 0) - np.maximum(blue - red, 0), 0, 255
    )
    place = {
        "crs": "EPSG:32632",
        "transform": from_origin(300_000 + 5000 * (number % 50), 5e6 + 5000 * (number // 50), 1, 1),
    }
    with rasterio.open(path, "w", width=red.shape[1], height=len(red), count=3, dtype="uint8", **place) as out:
        out.write(np.stack([near, red, green]).astype(np.uint8))


def student(bench):
    bench.train(bench.project("rsicd", bench.images), "--method", "student")


def experts(bench):
    bench.train(bench.project("rsicd", bench.images), "--method", "experts")


def expert_terms(bench):
    bench.project("rsicd", bench.images)
    command = [sys.executable, "-m", "benchmarks.expert_terms", bench.work / "terms"]
    subprocess.run(command, env=bench.site.env, check=True)


PARTS = {
    part.__name__: part for part in (heads, published, terms, noise, queries, infrared, student, experts, expert_terms)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="+", choices=list(PARTS))
    arguments = parser.parse_args()

    arguments.work.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts:
        PARTS[part](Bench(arguments.data, arguments.work))


if __name__ == "__main__":
    main()
