"""Mean average precision on RSICD of the same queries in Chinese and in English. The translations are a model's."""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.prompts import CHINESE
from benchmarks.wasted_views import VALIDATION_TEXTS, encode, load

# Written once, before any was measured.
TEST_CHINESE = {
    "Airport": "机场的卫星图像",
    "Bridge": "水上桥梁的卫星图像",
    "Church": "教堂的卫星图像",
    "Farmland": "农田的卫星图像",
    "Industrial": "工业区的卫星图像",
    "Parking": "停车场的卫星图像",
    "Port": "有船只的港口的卫星图像",
    "RailwayStation": "火车站的卫星图像",
    "River": "河流的卫星图像",
    "School": "学校校园的卫星图像",
    "SparseResidential": "树林中一栋独立房屋的卫星图像",
    "StorageTanks": "储罐的卫星图像",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds rsicd/")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    arguments = parser.parse_args()

    vectors, classes = load(arguments.data / "rsicd")
    english, chinese = VALIDATION_TEXTS, CHINESE
    if arguments.split == "test":
        english, chinese = json.loads((arguments.data / "rsicd/queries.json").read_text()), TEST_CHINESE

    print(f"{'':20}English  Chinese")
    table = []
    for name in english:
        table.append(
            [average_precision_score(classes == name, vectors @ encode(one[name])) for one in (english, chinese)]
        )
        print(f"{name:20}{table[-1][0]:7.3f}{table[-1][1]:9.3f}  {chinese[name]}")

    means = np.mean(table, axis=0)
    print(f"{'Mean':20}{means[0]:7.3f}{means[1]:9.3f}  {means[1] / means[0]:.2f}x")


if __name__ == "__main__":
    main()
