"""Suggests what each column is for, and what kind of table they make, from English and Chinese headers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from retrieval.tables.cells import Cell, as_text
from retrieval.tables.columns import DATE, TEXT, Column, could_be_a_date, suggest_type
from retrieval.tables.dates import read_month
from retrieval.tables.matching import IMAGE_NAME
from retrieval.wording import _

FILES, ZONES, OBSERVATIONS = KINDS = ("files", "zones", "observations")
FILE, NAME, DAY, LONGITUDE, LATITUDE, GEOMETRY, VALUE, IGNORED = ROLES = (
    *("file", "name", "date", "longitude", "latitude", "geometry", "value", "ignored"),
)
# The same as words for a reader.
KIND_WORDS = dict(zip(KINDS, (_("files"), _("zones"), _("observations")), strict=True))
ROLE_WORDS = {
    **{FILE: _("file"), NAME: _("name"), DAY: _("date"), LONGITUDE: _("longitude"), LATITUDE: _("latitude")},
    **{GEOMETRY: _("geometry"), VALUE: _("value"), IGNORED: _("ignored")},
}

# A header is matched in lower case, without its unit, spaces and punctuation.
FILE_HEADER = (
    r"(source)?(file|image|img|photo|picture|scene|raster)s?(file)?(name|path|id)?|(relative|full)?path"
    r"|(文件|影像|图像|图片|照片|相片|航片)(文件)?(名称?|路径|编号)?|路径"
)
PLACE = r"zone|field|parcel|plot|region|district|block|station|site|farm|paddock|location"
CHINESE_PLACE = r"片区|区域|分区|地块|田块|样地|小区|地区|地点|站点?|气象站|台站|区站|测站|农场"
NAME_HEADERS = (  # the likeliest first
    rf"({PLACE})name|({CHINESE_PLACE})名称?",
    rf"{PLACE}|{CHINESE_PLACE}",
    r"name|名称|名字|mc",
    rf"({PLACE})(id|no|code|number)|({CHINESE_PLACE})(编号|编码|代码|号)|dkbm|dkbh",
    r"id|code|编号|编码|代码",
)
PLACE_HEADER = "|".join(NAME_HEADERS[at] for at in (0, 1, 3))
DATE_HEADER = r"date|日期"
DAY_HEADER = (
    r"(acq|acquisition|capture|flight|image|photo|obs|observation|survey)?"
    r"(date|day|time|datetime|timestamp)(original|taken)?"
    r"|(taken|acquired|captured|observed)(at|on)?|(拍摄|成像|采集|获取|观测|调查|飞行|航拍|影像)?(日期|时间|日期时间)|年月日"
)
OTHER_DAY = (
    r".*(sow|seed|plant|harvest|updat|creat|modif|export|process|start|end"
    r"|播|种植|收|更新|创建|修改|导出|录入|开始|结束).*"
)
LONGITUDE_HEADER = r"(gps|center|centre|decimal)?(lon|long|lng|longitude)(dd|deg|wgs84)?|(中心点?|gps)?经度|东经"
LATITUDE_HEADER = r"(gps|center|centre|decimal)?(lat|latitude)(dd|deg|wgs84)?|(中心点?|gps)?纬度|北纬"
CODE_HEADER = re.compile(r"(.*[\W_])?(id|code|no\.?)|.*(编号|编码|代码|站号)", re.IGNORECASE)
DATE_PARTS = ("year|年|年份", "month|mon?|月|月份", "da?y|日", "doy|yday|dayofyear|julianday|jday|日序|年积日")
MONTH_HEADER = r"(year)?month|yyyymm|年?月份?"

SHAPE_TEXT = re.compile(r"(MULTI)?(POINT|POLYGON) ?[ZM]* ?\(|\{.*\"coordinates\"", re.IGNORECASE)


def headed(columns: Iterable[Column], pattern: str) -> list[Column]:
    return [column for column in columns if re.fullmatch(pattern, _bare(column.name))]


def suggest_geometry(columns: Sequence[Column]) -> Column | None:
    return _first(columns, lambda cell: isinstance(cell, str) and SHAPE_TEXT.match(cell))


def suggest_kind(columns: Sequence[Column], *, has_polygons: bool) -> str:
    names_a_place = bool(headed(columns, PLACE_HEADER))
    if _file_column(columns) and not (has_polygons and names_a_place):
        return FILES
    if has_polygons:
        return ZONES
    if _day_column(columns, OBSERVATIONS):
        return OBSERVATIONS
    return ZONES if names_a_place else FILES


def has_files_or_days(columns: Sequence[Column]) -> bool:
    return bool(_file_column(columns) or _day_column(columns, OBSERVATIONS))


def suggest_roles(columns: Sequence[Column], kind: str, *, is_placed: bool) -> dict[str, Column | None]:
    """The column for each role that only one can have. `is_placed` says that the rows have geometries already."""
    found = {DAY: _day_column(columns, kind)}
    if not is_placed:
        pair = [headed(columns, header) for header in (LONGITUDE_HEADER, LATITUDE_HEADER)]
        found |= {LONGITUDE: pair[0][0], LATITUDE: pair[1][0]} if all(pair) else {}

    others = [column for column in columns if column.sample and all(column is not one for one in found.values())]
    named = [column for header in NAME_HEADERS for column in headed(others, header)]
    if kind == OBSERVATIONS:
        # The id of a row names no station.
        return found | {
            NAME: next(iter(named if headed(named, PLACE_HEADER) else headed(named, NAME_HEADERS[2])), None)
        }

    # A layer of fields may also have a column for their zone, which names no single one of them.
    keys = [column for column in (*named, *(one for one in others if suggest_type(one) == TEXT)) if _is_key(column)]
    if kind == FILES:
        return found | {FILE: _file_column(others) or next(iter(keys or named), None)}
    best = sorted(named, key=lambda column: not (_is_key(column) and not headed([column], NAME_HEADERS[-1])))
    return found | {NAME: next(iter(best or keys), None)}


def suggest_value_type(column: Column) -> str:
    return TEXT if _is_label(column) else suggest_type(column)


def _is_label(column: Column) -> bool:
    return bool(CODE_HEADER.fullmatch(column.name) or headed([column], PLACE_HEADER))


def _file_column(columns: Sequence[Column]) -> Column | None:
    titled = headed(columns, FILE_HEADER)
    by_content = _first([*titled, *columns], lambda cell: isinstance(cell, str) and IMAGE_NAME.search(cell))
    # "Scene" may also be a class, and "path" a Landsat orbit.
    return by_content or next((one for one in titled if 2 * len(set(one.sample)) > len(one.sample)), None)


def _day_column(columns: Sequence[Column], kind: str) -> Column | None:
    titled = [*headed(columns, DATE_HEADER), *headed(columns, DAY_HEADER)]
    if found := _first(titled, could_be_a_date):
        return found

    free = [column for column in columns if not headed([column], OTHER_DAY)]
    dated = [column for column in free if suggest_type(column) == DATE]
    if kind == OBSERVATIONS and not dated:
        # With no header to say so, 202606 is a number.
        worded = [column for column in free if suggest_type(column) == TEXT and not _is_label(column)]
        months = _first([*headed(free, MONTH_HEADER), *worded], lambda cell: read_month(as_text(cell)))
        dated = [months] if months else []
    unreadable = [column for column in headed(columns, DATE_HEADER) if column.sample]
    return dated[0] if len(dated) == 1 and kind != ZONES else next(iter(unreadable), None)


def _first(columns: Iterable[Column], fits: Callable[[Cell], object]) -> Column | None:
    return next((column for column in columns if column.mostly(fits)), None)


def _is_key(column: Column) -> bool:
    return len(set(map(as_text, column.sample))) == len(column.sample)


def _bare(header: str) -> str:
    return re.sub(r"[(\[].*|/°.*|[\W_]", "", unicodedata.normalize("NFKC", header).lower())
