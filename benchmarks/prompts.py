"""Mean average precision of a text alone, by how it is worded, on the validation queries of `wasted_views`."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.wasted_views import VALIDATION_TEXTS, load
from retrieval.encoders import DEFAULT_MODEL, find_checkpoint, load_encoder
from retrieval.encoders.prompts import EMPTY_PROMPT, EMPTY_PROMPT_SHARE

# A model's translation of the English texts.
CHINESE = {
    **{"BareLand": "裸地", "BaseballField": "棒球场", "Beach": "海滩", "Desert": "沙漠", "Center": "大型会展中心"},
    **{"Commercial": "商业区", "Forest": "森林", "DenseResidential": "密集住宅区", "MediumResidential": "郊区住宅"},
    **{"Meadow": "草地", "Mountain": "山脉", "Park": "公园", "Pond": "池塘", "Stadium": "体育场", "Square": "广场"},
    **{"Playground": "带跑道的操场", "Resort": "带泳池的度假村", "Viaduct": "立交桥"},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds rsicd/")
    folder = parser.parse_args().data / "rsicd"
    vectors, classes = load(folder)

    encoder = load_encoder(find_checkpoint(DEFAULT_MODEL))
    wordings = {
        "The bare text": encoder.encode_prompt,
        "a satellite image of TEXT": lambda text: encoder.encode_prompt(f"a satellite image of {text}"),
        "an aerial photo of TEXT": lambda text: encoder.encode_prompt(f"an aerial photo of {text}"),
        "That, less the empty prompt": lambda text: (
            encoder.encode_prompt(f"{EMPTY_PROMPT} of {text}")
            - EMPTY_PROMPT_SHARE * encoder.encode_prompt(EMPTY_PROMPT)
        ),
        "Terrasift": encoder.encode_text,
    }
    print(f"{'':28}English  Chinese")
    for title, encode in wordings.items():
        means = [
            np.mean([average_precision_score(classes == name, vectors @ encode(text)) for name, text in texts.items()])
            for texts in (VALIDATION_TEXTS, CHINESE)
        ]
        print(f"{title:28}{means[0]:7.3f}{means[1]:9.3f}")


if __name__ == "__main__":
    main()
