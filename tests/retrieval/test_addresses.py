"""Only texts are compared here. Nothing is fetched."""

from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.errors import InputError
from retrieval.imagery.addresses import allowed_address, as_prefix

PREFIXES = [as_prefix("https://Data.test:443/open")]


@pytest.mark.parametrize(
    ("address", "asked"),
    [
        ("HTTPS://DATA.test:443/open/a.tif#top", "https://data.test/open/a.tif"),
        ("https://data.test/open/田 1..tif?sig=a%2Fb", "https://data.test/open/%E7%94%B0%201..tif?sig=a%2Fb"),
    ],
)
def test_what_lies_under_a_prefix_is_allowed_in_any_spelling(address, asked):
    assert allowed_address(address, PREFIXES) == asked


@pytest.mark.parametrize(
    "address",
    [
        *("https://data.test/open-not/a.tif", "https://data.test.other.test/open/a.tif", "http://data.test/open/a.tif"),
        *("https://data.test:8443/open/a.tif", "https://data.test@other.test/open/", "https://me@data.test/open/a"),
        *("https://data.test\\@other.test/open/", "https://other.test/?https://data.test/open/", "https://[/open/"),
        *(f"https://data.test/open/{up}secret.tif" for up in ("../", "%2e%2E/", "%252e%252e%252f", "..\\", "..;/")),
        *("https://data.test/open/.\t./a", "file:///open/a.tif", "s3://data.test/open/a.tif", "/vsicurl/x"),
    ],
)
def test_what_only_looks_so_is_refused(address):
    with pytest.raises(InputError):
        allowed_address(address, PREFIXES)


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "%2e", "%2f", "@", "?", "#", "a", ":"]), max_size=6))
def test_no_allowed_address_climbs_out_of_its_prefix(pieces):
    try:
        asked = urlsplit(allowed_address("https://data.test/open/" + "".join(pieces), PREFIXES))
    except InputError as error:
        assert ".." in str(error)
    else:
        assert asked.netloc == "data.test" and ".." not in unquote(asked.path).replace("\\", "/").split("/")
