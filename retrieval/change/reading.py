"""Reads a sentence as what was there and what is there, since the encoder takes no notice of verbs.

"Houses were torn down" and "houses were built" have nearly the same vector, and opposite readings.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from retrieval.phrases import has_chinese

MOST_CHARACTERS = 400  # more than an encoder reads. The rules' time can grow with the cube of the length
ARROW = re.compile(r"\s*(?:→|⇒|-+>|=>)\s*")
STILL = re.compile(
    r"\b(?:no(?:thing)? (?:\w+ ){0,2}(?:changed?s?|differences?)|unchanged|identical|(?:the|stays?) same"
    r"|not changed?)\b|[没无未](?:有|发生|有发生)?(?:明显|任何)?(?:变化|改变)|不变|未变"
)
ANY_CHANGE = re.compile(
    r"(?:(?:any|some|what|all)(?:thing)? )?(?:has )?(?:change[sd]?|differences?)"
    r"|(?:有|发生了?)?(?:任何|所有|什么)?变化"
)
# This "where" asks, and does not bring in what was there.
ASKING = re.compile(
    r"^where (?=(?:was|were|has|have|did) )|^(?:(?:find|show(?: me)?|search for|look for) (?:where )?)?"
    r"(?:(?:all )?(?:the )?(?:place|area|site|spot|location|pair|image)s? where )?"
    r"|^(?:查找|寻找|找出|搜索|哪里|哪些地方)的?|的(?:地方|区域)$"
)
# These are read as a loss of forest. A clearing within a sentence is a place.
DEFORESTATION = re.compile(r"\bdeforest\w+|^(?:forest|land|tree) (?:clearing|cutting)\b|^clear[ -]?cut(?:s|ting)?$")

LOSS = (
    r"(?:(?:tor[ne]|tear(?:s|ing)?|pull\w*|knock\w*|cut\w*|chop\w*|burn\w*|tak\w+|took|c[ao]me)(?: \w+)? down"
    r"|(?:wash|swep|clear|cut|tak|blow)\w* away|dr(?:ied|ies|ying) (?:up|out)|filled in|wiped out|knocked over"
    r"|no longer(?: \w+)?|(?:not (?:there|exist) )?any ?more|but not now|used to be|in ruins|clear-?cut\w*"
    r"|wrecked|erased|eliminated|damage[ds]?|died|declin\w+|degrad\w+|got smaller"
    r"|demoli\w+|remov\w+|destr[ou]\w+|disappear\w*|vanish\w*|raz(?:e|ed|ing)|bulldoz\w+|flatten\w+|dismantl\w+"
    r"|(?:tore|knocked|pulled)(?= .+ down)|level+ed"
    r"|collaps\w+|clear(?:ed|ance)|clearing of|felled|felling|logged|harvested|drained|burn(?:ed|t)|cut(?! through)"
    r"|gone(?! up)|lost|loss|missing|fewer|less|reduc\w+|decreas\w+|shr[aiu]nk\w*|reced\w+|retreat\w*|melt\w+)"
)
GAIN = (
    r"(?:(?:show|spr[aiu]ng|put|went|gone?|goes|pop|c[ao]me)\w* up|(?:re)?built(?!-)|(?:re)?construct(?:ed|ing|ion of)"
    r"|(?:under )?construction$|cut(?= through)"
    r"|building of|erected|appear\w*|emerg\w+|added|new(?:ly)?|completed|realized|developed|installed|planted|paved"
    r"|laid|dug|created|formed|gr[eo]w\w*|expan\w+|extend\w+|increas\w+|spread\w*|more)"
)
NO_LOSS = rf"(?:(?!\b{LOSS}\b).)+"
BY = r"(?:(?<!植)被)"  # 植被 is vegetation
# Words that say both sides by themselves.
WHOLE_CHANGES = {
    r"logging|毁林|森林砍伐": "forest →",
    r"[ar][fe]forest\w+|造林": "→ forest",
    r"urbani[sz]\w+|urban (?:growth|sprawl|expansion)|(?:new )?(?:construction|development)": "→ buildings",
    r"城市化|城镇化|城市扩张": "→ buildings",
    r"demolitions?|拆迁|拆除": "buildings →",
    r"flood(?:s|ing|ed)?|洪水|洪涝": "→ flood water",
}
# Each names what was there and what is there. The first that fits a clause counts.
BOTH_SIDES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<was>.*?)\b(?:replaced|covered|taken over) (?:by|with) (?P<now>.*)",
        rf"(?P<was>.*?)\b(?:{LOSS} (?:for|to (?:make (?:way|room|space) for|build)|so(?: that)?)|lost to) (?P<now>.*)",
        rf"(?P<now>{NO_LOSS}) (?:on|in|over|through) (?:the )?(?:site of )?(?:\w+ly )?{LOSS} (?P<was>{NO_LOSS})",
        rf"(?P<now>{NO_LOSS}) after (?P<was>.*\b{LOSS})",
        r"(?:there )?(?:was|were|used to be|previously|formerly|before):? (?P<was>.+?)[,;]? (?:and |but )?"
        rf"(?:now|after):? (?P<now>{NO_LOSS})",
        r"(?P<was>.+) before[,;]? (?:and )?(?!but not)(?P<now>.+) (?:after|now)",
        r"(?P<was>.*?)\b(?:(?:turn|convert|chang|transform|develop|rebuil)\w* (?:in)?to|conversion (?:in)?to"
        r"|bec[ao]m\w+|g[ai]v\w+ way to|(?:is|are) now(?! gone)) (?P<now>.*)",
        r"(?:.*\bfrom|conversion of) (?P<was>.*) (?:in)?to (?P<now>.*)",
        r"(?P<now>.*?)\b(?:(?:to )?replac\w+|instead of|(?:in|t[ao]\w+ the) place of|(?:takes?|took) over"
        r"|(?:expan|spread|encroach)\w* (?:in|on)to) (?P<was>.*)",
        r"where (?P<was>.*?) (?:once )?(?:stood|was|were|grew|lay|used to \w+),? (?:there (?:is|are) )?(?P<now>\w.*)",
        r"(?P<now>.+?) where (?:there (?:once )?(?:was|were|used to be|had been) )?(?P<was>.*?)"
        r"(?: (?:once )?(?:stood|was|were|grew|lay|used to \w+|had been))?(?: before)?",
        r"(?P<now>.+?) (?:on|in) (?:the )?(?:former|what (?:was|used to be)) (?P<was>.*)",
        r"(?P<was>.+?) (?P<now>flood)ed\b.*",
        r"(?P<now>flood)(?:ed|ing of) (?P<was>.+)",
        r"(?P<was>\w+(?: \w+)?)(?<!next)(?<!close)(?<!adjacent)(?<!parallel)(?<!ed) (?:in)?to (?!the )"
        r"(?P<now>\w+(?: \w+)?)",
        rf"(?P<was>.+?){BY}(?P<now>.*?)所?(?:取代|替代|代替|覆盖|占用|淹没?)了?",
        rf"[从由]?(?P<was>.+?){BY}?(?:(?:[变改转]|转[变化换]|变更|改[建造]|开发)[为成]|(?<![形建])成了)(?P<now>.+)",
        r"(?:原[来本先]|[以之]前|过去)[是有](?P<was>.+?)[，,]?(?:现在|如今)(?:没有?了?|[是有]?(?P<now>.+))",
        r"从(?P<was>.+?)到(?P<now>\w{1,4})",
        r"(?P<was>\w{2,4}?)(?<![没不未改旋])[变转](?![化弯多少大小宽窄电压运])(?P<now>\w{2,})",
        r"(?P<now>.+?)建在(?P<was>.+?)[上中里]",
        r"(?:占用|砍伐?|拆除?)(?P<was>.+?)(?<![违章新在扩改搭])(?:修?建(?![筑成])[设造]?|盖)(?P<now>.+)",
        r"(?P<now>.+?)(?:取代|替代|代替)(?P<was>.+)",
        r"(?!在?图)在?(?P<was>.+?)(?:的地方|[上中里处])(?:新建|建起|建成|建造|修建|盖起|出现|新增|[建盖修])(?P<now>.+)",
    )
]
# What something was built on is what was there. A part of the picture, or a road beside it, is not.
GROUND = re.compile(
    r"(?P<now>.+) (?:on|in|among|across|over|through) (?!.*\b(?:top|bottom|left|right|upper|lower|corner|cent[er]+"
    r"|middle|scene|image|area|(?:road)?sides?|rows?|it|them)\b)(?P<was>.+)"
)
LOSES = re.compile(
    rf"\b{LOSS}\b|拆[除掉毁迁]?|[推铲][平倒除]|消失|不见|砍[伐掉光]|清除|移除|摧毁|[损烧]?毁[坏掉]?|倒塌|减少|干涸"
    r"|没了|不存在|破坏|夷为平地|[萎缩][缩小]|[变减][少小]|退化|枯死"
)
GAINS = re.compile(
    rf"\b{GAIN}\b|新[建增修盖的]成?|建[起成造了](?!区)|修[建了]|盖[起了]|出现|增[加多]|扩[建张大]|长出|种[植了]"
)
JOINT = re.compile(r"\s*(?:[,;，；、。]|\. )\s*(?:and |then )?| (?:and|then|while|but) |并且?|然后|之?后")
IDLE = re.compile(
    r"\b(?:is|are|was|were|has|have|had|been|being|be|got|gets?|there|that|which|now|once|since|recently|largely"
    r"|former|original|previous|old|the number of|(?:than )?before|later|someone|could|down$)\b"
    r"|^\W*(?:of|the|some)\b|原[来本先有]?[是的]|现在是?|已经?|(?<!植)被|了|^的|的$"
)


@dataclass(frozen=True)
class Change:
    """Either side may be empty. With neither, any change is sought."""

    was: str = ""
    now: str = ""
    is_still: bool = False  # what is sought is that nothing changed

    def __str__(self) -> str:
        """A text that reads as this again."""
        return "no change" if self.is_still else f"{self.was} → {self.now}".strip()


def read_change(text: str) -> Change:
    """A text that names only a thing, such as "houses", seeks its coming."""
    if ARROW.search(text):
        was, *_between, now = ARROW.split(text.strip())
        return Change(was, now)

    words = " ".join(text.lower().split())[:MOST_CHARACTERS].strip(" .!?。！？")
    words = DEFORESTATION.sub("forest loss", ASKING.sub("", words))
    if STILL.search(words) and not (LOSES.search(words) or GAINS.search(words)):
        return Change(is_still=True)
    if ANY_CHANGE.fullmatch(words):
        return Change()
    for pattern, meaning in WHOLE_CHANGES.items():
        if re.fullmatch(pattern, words):
            return read_change(meaning)

    sides = zip(*map(_sides, _clauses(words)), strict=True)
    was, now = (("，" if has_chinese(words) else ", ").join(dict.fromkeys(filter(None, side))) for side in sides)
    return Change(was, now)


def _clauses(words: str) -> Iterator[str]:
    """Each has one verb: "roads and houses appear" is one clause, and "trees went and houses came" two."""
    start = 0
    for joint in JOINT.finditer(words):
        if _has_verb(words[start : joint.start()]) and _has_verb(words[joint.end() :]):
            yield words[start : joint.start()]
            start = joint.end()
    yield words[start:]


def _has_verb(words: str) -> bool:
    return bool(LOSES.search(words) or GAINS.search(words) or _both_sides(words))


def _both_sides(clause: str) -> tuple[str, str] | None:
    for pattern in BOTH_SIDES:
        if found := pattern.fullmatch(clause):
            return found["was"], found["now"] or ""
    return None


def _sides(clause: str) -> tuple[str, str]:
    if sides := _both_sides(clause):
        was, now = sides
    elif LOSES.search(clause):
        was, now = clause, ""
    elif on_ground := GROUND.fullmatch(clause):
        was, now = on_ground["was"], on_ground["now"]
    else:
        was, now = "", clause
    return _bare(was), _bare(now)


def _bare(words: str) -> str:
    for pattern in (LOSES, GAINS, IDLE, IDLE):
        words = " ".join(pattern.sub("" if has_chinese(words) else " ", words).split())
    return words.strip(" ,.，。")
