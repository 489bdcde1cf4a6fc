"""Synthetic products in the layouts that real ones come in."""

import json

import numpy as np
from rasterio.crs import CRS

from tests.samples import terrain, write_raster

SAFE = "S2B_MSIL2A_20240830T100559_N0511_R022_T32TPS_20240830T134009.SAFE"
TILE = "T32TPS_20240830T100559"
METADATA = """<?xml version="1.0" encoding="UTF-8"?>
<n1:Level-2A_User_Product xmlns:n1="https://psd-14.sentinel2.eo.esa.int/PSD/User_Product_Level-2A.xsd">
  <n1:General_Info>
    <Product_Info>
      <PRODUCT_START_TIME>2024-08-30T10:05:59.024Z</PRODUCT_START_TIME>
      <Datatake><SPACECRAFT_NAME>Sentinel-2B</SPACECRAFT_NAME></Datatake>
      <IMAGE_FILE>GRANULE/L2A/IMG_DATA/R10m/{tile}_B02_10m</IMAGE_FILE>
    </Product_Info>
    <Product_Image_Characteristics>
      <BOA_QUANTIFICATION_VALUE unit="none">10000</BOA_QUANTIFICATION_VALUE>
      <BOA_ADD_OFFSET band_id="3">-1000</BOA_ADD_OFFSET>
      <BOA_ADD_OFFSET band_id="11">-500</BOA_ADD_OFFSET>
    </Product_Image_Characteristics>
  </n1:General_Info>
  <n1:Quality_Indicators_Info><Cloud_Coverage_Assessment>31.5</Cloud_Coverage_Assessment></n1:Quality_Indicators_Info>
</n1:Level-2A_User_Product>
"""
FOLDERS = {10: "B02 B03 B04 B08 TCI", 20: "B02 B03 B04 B11 SCL", 60: "B01 B02 B03 B04 SCL"}
LOSSLESS = {"driver": "JP2OpenJPEG", "reversible": "YES", "quality": 100}


def write_safe(folder, side=96):
    """Its top left quarter is all cloud, and its top right quarter a quarter."""
    root = folder / SAFE
    for metres, bands in FOLDERS.items():
        across = side * 10 // metres
        for seed, band in enumerate(bands.split()):
            values = terrain(1, across, across, seed)
            if band == "SCL":
                values = np.full_like(values, 4, dtype=np.uint8)
                values[:, : across // 2, : across * 5 // 8] = 9
            path = root / f"GRANULE/L2A/IMG_DATA/R{metres}m/{TILE}_{band}_{metres}m.jp2"
            write_raster(path, values, pixel=metres, **LOSSLESS)

    for extra in ("GRANULE/L2A/QI_DATA/MSK_DETFOO_B02.jp2", f"GRANULE/L2A/QI_DATA/{TILE}_PVI.jp2", "HTML/banner.png"):
        (root / extra).parent.mkdir(exist_ok=True)
        (root / extra).write_bytes(b"never read")
    (root / "MTD_MSIL2A.xml").write_text(METADATA.format(tile=TILE))
    return root


def place_by_world_file(image, suffix, *, east=500_000):
    """Where `write_raster` puts a scene."""
    image.with_suffix(suffix).write_text(f"10\n0\n0\n-10\n{east + 5}\n4999995\n")
    image.with_suffix(".prj").write_text(CRS.from_epsg(32632).to_wkt(version="WKT1_ESRI"))


def stac_item(name, assets, **properties):
    """An asset is its href, or all its fields."""
    return {
        **{"type": "Feature", "stac_version": "1.0.0", "id": name, "links": []},
        "geometry": {"type": "Polygon", "coordinates": [[[9, 45], [9.1, 45], [9.1, 45.1], [9, 45]]]},
        "properties": {"datetime": "2024-07-15T10:30:00+08:00", **properties},
        "assets": {key: {"href": asset} if isinstance(asset, str) else asset for key, asset in assets.items()},
    }


def stac_catalog(**links):
    """Each relation with its hrefs."""
    links = [{"rel": relation, "href": href} for relation, hrefs in links.items() for href in hrefs]
    return {"type": "Catalog", "stac_version": "1.0.0", "id": "all", "description": "All", "links": links}


def write_json(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path
